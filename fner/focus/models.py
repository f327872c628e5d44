"""The four classifiers by name."""

from pathlib import Path

from fner.focus.bayes import Bayes
from fner.focus.classifier import Classifier, part
from fner.focus.network import Network
from fner.focus.rrm import Rrm
from fner.focus.tree import Tree
from fner.options import ClassifierName

PAPER_CLASSIFIERS: dict[ClassifierName, type[Rrm | Tree | Bayes]] = {"rrm": Rrm, "tree": Tree, "bayes": Bayes}
CLASSIFIERS: dict[ClassifierName, type[Classifier]] = {"network": Network, **PAPER_CLASSIFIERS}


def read_classifier(name: ClassifierName, path: Path) -> Classifier:
    return part(name).load(path, CLASSIFIERS[name].from_arrays)

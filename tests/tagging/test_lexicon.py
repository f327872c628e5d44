import numpy as np

from fner.tagging.lexicon import Lexicon
from fner.tagging.tagger import PARTS


def test_a_lexicon_drops_repeated_facts_and_is_written_back_as_it_was_read():
    part = PARTS["discriminative"]
    stored = part.read(part.locate("zh"))
    lexicon = Lexicon.from_arrays(stored)
    assert len(lexicon.facts) == len(np.unique(lexicon.facts, axis=0)) < len(lexicon.entries.keys)
    assert [name for name, array in lexicon.to_arrays().items() if not np.array_equal(array, stored[name])] == []

"""The baselines of section 5.4, which need no training."""

import numpy as np

from fner.arrays.compiled import Flags
from fner.focus.scene import Scene
from fner.focus.tables import ranks


def baseline(scene: Scene, *, title: bool = False, top: int = 0) -> Flags:
    """Picks the entities in the title, the `top` most frequent, or both. As in the paper, ties are all picked."""
    return np.asarray((scene.candidates["titled"] & title) | (ranks(scene, scene.candidates["count"]) < top))

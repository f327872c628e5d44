import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fner.arrays.compiled import kernel
from fner.arrays.vectors import equal, greater, head, load, maximum, minimum, next_lane, store, total


@kernel
def work(rows, rounded):
    one, other = load(rows, 0, 9), load(rows, (1, 0), 9)
    store(rounded, 1, head(minimum(maximum(one * 2 + other, -100), 100) / 4, 7))
    return total(one), other[8], greater(one, other), next_lane(equal(one, other))


@given(arrays(np.float32, (2, 9), elements=st.integers(-60, 60)))
def test_vectors_agree_with_numpy_and_write_only_their_own_lanes(rows):
    one, other = rows
    rounded, bits = np.full(9, 99, np.int8), 1 << np.arange(9)
    same = [*np.flatnonzero(one == other), 64]
    rest = sum(bits[same[1:-1]])
    assert work(rows, rounded) == (one.sum(), other[8], bits @ (one > other), (same[0], rest))
    assert rounded.tolist() == [99, *np.rint((one * 2 + other).clip(-100, 100) / 4)[:7], 99]

"""How sequential loops are compiled, and the array types that they take."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]
Hashes = NDArray[np.uint64]
Codes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compiles `function` on its first call and keeps the machine code on disk.

    No fast-math: reordered sums would make a result depend on an article's place in its batch.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled.enable_caching()
    return cast("Callable[Arguments, Result]", compiled)


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a small step of a kernel. It may not allocate: without reference counting, a call costs nothing."""
    compiled = numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function)
    return cast("Callable[Arguments, Result]", compiled)

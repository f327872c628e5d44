"""How sequential loops are compiled, and the array types that they take."""

import math
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import DTypeLike, NDArray

Indices = NDArray[np.int32]
Hashes = NDArray[np.uint64]
Codes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Records = NDArray[Any]  # of a structured type, whose fields a kernel reads as attributes
Record = Any  # one of them

_BLAS = "scipy.linalg.cython_blas"
_LINE = 64  # bytes
_IMPORT = re.compile(rb"^from (fner[\w.]*) import", re.MULTILINE)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compiles `function` on its first call and keeps the machine code on disk. It fills arrays that it is given.

    A kernel that makes no array counts no references, and is quicker to compile, to call and to run.
    No fast-math: reordered sums would make a result depend on an article's place in its batch.
    """
    return _cached(function, allocates=False)


def allocating_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A kernel that may make and return arrays, for work that the default pipeline does not wait for."""
    return _cached(function, allocates=True)


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a step of a kernel, which costs nothing to call. It may not allocate."""
    compiled = register_jitable(forceinline=True, _nrt=False, no_cfunc_wrapper=True, error_model="numpy")(function)
    return cast("Callable[Arguments, Result]", compiled)


@inlined
def natural(place: int) -> int:
    """A place that is not negative, in a form that shows it. Any other index is tested each time that it is used."""
    return int(np.int64(place)) & 0x7FFFFFFF


@inlined
def between(first: int, stop: int) -> range:
    """A range of `natural` places, whose loop can therefore be vectorised."""
    return range(natural(first), int(stop))


def aligned_empty(shape: tuple[int, ...], kind: DTypeLike) -> NDArray[Any]:
    """An array that starts at a line of the processor's cache. A vector that straddles two lines is read twice."""
    room = np.empty(math.prod(shape) * np.dtype(kind).itemsize + _LINE, np.uint8)
    return np.ndarray(shape, kind, room, -room.__array_interface__["data"][0] % _LINE)


def aligned(array: NDArray[Any]) -> NDArray[Any]:
    copy = aligned_empty(array.shape, array.dtype)
    copy[...] = array
    return copy


def start_without_blas() -> None:
    """For a process of our own. Numba imports SciPy's BLAS just to see if it is there, and no kernel uses it."""
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = cast("Any", None)  # which makes its import fail
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]


def _cached(function: Callable[Arguments, Result], allocates: bool) -> Callable[Arguments, Result]:
    # Numba checks only the kernel's own file, and would go on using what it inlined from an older version of another.
    function.__qualname__ += f"_{source_digest(Path(function.__code__.co_filename)):08x}"
    compiled = numba.njit(nogil=True, error_model="numpy", _nrt=allocates, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled.enable_caching()
    return cast("Callable[Arguments, Result]", compiled)


@cache
def source_digest(path: Path, root: Path = Path(__file__).parents[2]) -> int:
    """A checksum of a module and of every module of ours that it imports, however indirectly."""
    source = path.read_bytes()
    digest = zlib.crc32(source)
    for name in _IMPORT.findall(source):
        imported = root.joinpath(*name.decode().split(".")).with_suffix(".py")
        if imported.is_file():
            digest = zlib.crc32(source_digest(imported, root).to_bytes(4), digest)
    return digest

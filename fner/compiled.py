"""How sequential loops are compiled, and the array types that they take."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]
Hashes = NDArray[np.uint64]
Codes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

_IMPORT = re.compile(rb"^from (fner[\w.]*) import", re.MULTILINE)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compiles `function` on its first call and keeps the machine code on disk.

    No fast-math: reordered sums would make a result depend on an article's place in its batch.
    """
    # Numba checks only the kernel's own file, and would go on using what it inlined from an older version of another.
    function.__qualname__ += f"_{source_digest(Path(function.__code__.co_filename)):08x}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled.enable_caching()
    return cast("Callable[Arguments, Result]", compiled)


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a small step of a kernel. It may not allocate: without reference counting, a call costs nothing."""
    compiled = numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function)
    return cast("Callable[Arguments, Result]", compiled)


@cache
def source_digest(path: Path, root: Path = Path(__file__).parents[1]) -> int:
    """A checksum of a module and of every module of ours that it imports, however indirectly."""
    source = path.read_bytes()
    digest = zlib.crc32(source)
    for name in _IMPORT.findall(source):
        imported = root.joinpath(*name.decode().split(".")).with_suffix(".py")
        if imported.is_file():
            digest = zlib.crc32(source_digest(imported, root).to_bytes(4), digest)
    return digest

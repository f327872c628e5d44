"""How the process's memory is managed."""

import ctypes
import gc
import platform

_ARENA_MAX = -8  # from glibc's malloc.h
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # a batch's many objects die with it, unaided


def share_one_heap() -> None:
    """Call it before any thread starts. glibc would give each of the clients' threads a heap, which only grows."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_ARENA_MAX, 1)


def settle() -> None:
    """Spares the collector what has been loaded, which lives for ever."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

"""Model files: `FOLDER/LANGUAGE/PART.npz`, each a set of plain arrays with a name and a format version."""

import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from fner.errors import ModelError

SHIPPED = Path(__file__).parent

Arrays = Mapping[str, NDArray[Any]]
Model = TypeVar("Model")
Number = TypeVar("Number", bound=np.integer[Any])


class Part(NamedTuple):
    """One kind of model file, and the version of its format that this release writes."""

    name: str
    version: int

    def path(self, folder: Path, language: str) -> Path:
        return folder / language / f"{self.name}.npz"

    def locate(self, language: str, folder: Path | None = None) -> Path:
        """The user's file where `folder` has one, and otherwise the shipped one."""
        if folder is not None and (own := self.path(folder, language)).exists():
            return own
        return self.path(SHIPPED, language)

    def write(self, path: Path, arrays: Arrays) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        contents: dict[str, Any] = {"part": self.name, "format_version": self.version, **arrays}
        unfinished = path.with_suffix(".partial.npz")
        np.savez_compressed(unfinished, **contents)
        unfinished.replace(path)

    def read(self, path: Path) -> Arrays:
        """Loads every array, which checks its CRC. Asking the result for one that it lacks is a `ModelError`."""
        try:
            with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
                arrays = _Contents(path, archive)
        except (OSError, EOFError, ValueError, NotImplementedError, BadZipFile, zlib.error) as error:
            raise ModelError(f"{path}: cannot read this model ({error}). Restore it or train it again.") from error
        if str(arrays["part"]) != self.name:
            raise ModelError(f"{path}: holds a {arrays['part']} model where a {self.name} model is needed.")
        if int(arrays["format_version"]) != self.version:
            raise ModelError(
                f"{path}: has format version {arrays['format_version']}, and this release reads {self.version}. "
                "Upgrade fner, or train the model again."
            )
        return arrays

    def load(self, path: Path, build: Callable[[Arrays], Model]) -> Model:
        """Reads the arrays and builds a model of them. `build` raises ValueError for ones that it cannot use."""
        arrays = self.read(path)
        try:
            return build(arrays)
        except ValueError as error:
            raise ModelError(
                f"{path}: its arrays do not fit together ({error}). Restore it or train it again."
            ) from error


def pack(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    """One plane for each byte of the numbers, lowest first, which keeps the zeros together for compression."""
    little = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("<"))
    return np.moveaxis(little[..., None].view(np.uint8), -1, 0).copy()


def unpack(planes: NDArray[np.uint8], kind: type[Number]) -> NDArray[Number]:
    numbers = np.empty((*planes.shape[1:], len(planes)), np.uint8)
    for byte, plane in enumerate(planes):
        numbers[..., byte] = plane
    return numbers.view(np.dtype(kind).newbyteorder("<"))[..., 0].astype(kind, copy=False)


class _Contents(dict[str, NDArray[Any]]):
    def __init__(self, path: Path, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.path = path

    def __missing__(self, name: str) -> NDArray[Any]:
        raise ModelError(f"{self.path}: the array {name!r} is missing. Restore the model or train it again.")

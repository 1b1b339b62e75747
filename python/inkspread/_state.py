"""Checked access to the plain arrays of a saved model."""

import sys
from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike

from ._types import Array

FORMAT_VERSION = 2
FINITE = (-sys.float_info.max, sys.float_info.max)


def damaged(detail: str) -> ValueError:
    return ValueError(f"The saved model is damaged: {detail}.")


class SavedArrays:
    """Arrays of a format that this version reads, and that nothing else has vouched for yet."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        version = int(self.take("format_version", np.int64, within=(1, np.inf)))
        if version > FORMAT_VERSION:
            raise ValueError(
                f"The model was saved in format {version}, and this inkspread reads formats up to "
                f"{FORMAT_VERSION}. Upgrade inkspread."
            )

    @classmethod
    def of_this_format(cls, arrays: Mapping[str, Array]) -> "SavedArrays":
        return cls({"format_version": np.array(FORMAT_VERSION, np.int64), **arrays})

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def take(
        self,
        name: str,
        dtype: DTypeLike,
        shape: tuple[int | None, ...] = (),
        *,
        within: tuple[float, float] | None = None,
    ) -> Array:
        """The array `name`. None in `shape` allows any length; `within` is inclusive, bars NaN."""
        if name not in self._arrays:
            raise damaged(f"{name!r} is missing")
        array = self._arrays[name]
        wanted = np.dtype(dtype)
        is_text = wanted.kind == array.dtype.kind == "U"
        if not (is_text or np.can_cast(array.dtype, wanted, "equiv")):
            raise damaged(f"{name!r} has type {array.dtype}, not {wanted}")
        if array.ndim != len(shape) or any(
            length not in (None, actual) for length, actual in zip(shape, array.shape, strict=True)
        ):
            raise damaged(f"{name!r} has shape {array.shape}, not {shape}")
        if within and array.size and not within[0] <= array.min() <= array.max() <= within[1]:
            raise damaged(f"{name!r} has values outside {within}")
        return np.require(array, wanted, ["C", "A"])

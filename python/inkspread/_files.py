"""Fitted models as .npz files of plain arrays. docs/saving.md describes the format."""

import json
import os
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ._dbscan import DBSCAN
from ._estimator import Clusterer
from ._kmeans import SplitMergeKMeans
from ._replace import replacing
from ._semiden import SemiDen
from ._state import SavedArrays, damaged
from ._types import Array
from ._ualm.estimator import UALM

_ESTIMATORS: dict[str, type[Clusterer]] = {
    kind.__name__: kind for kind in (UALM, SemiDen, DBSCAN, SplitMergeKMeans)
}

_BLOCK_BYTES = 1 << 19

# What zipfile and NumPy raise on bytes that are not what they claim to be.
_READ_ERRORS = (
    zipfile.BadZipFile,
    ValueError,
    EOFError,
    OSError,
    MemoryError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TypeError,
    tokenize.TokenError,
)


def save(model: Clusterer, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator of this library to `path`, by custom ending in ".npz".

    The file appears whole or not at all, so a failed save leaves an earlier one as it was.
    Raises OSError if `path` exists and is not a regular file.
    """
    if type(model) not in _ESTIMATORS.values():
        raise TypeError(f"save takes one of {', '.join(_ESTIMATORS)}; got {type(model).__name__}.")
    check_is_fitted(model)
    arrays = {
        "estimator": np.array(type(model).__name__),
        "parameters": np.array(json.dumps(model.get_params(), default=_plain)),
        **model._export_arrays(),
    }
    arrays["checksum"] = np.array(_checksum(arrays), np.int64)

    with replacing(path) as file:
        _write_arrays(file, arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` wrote. No code in the file is run, and every array is checked.

    Raises ValueError if the file is damaged, or is of a later format than this version reads.
    """
    arrays = _read_arrays(path)
    saved = SavedArrays(arrays)
    if saved.take("checksum", np.int64) != _checksum(arrays):
        raise damaged("its checksum does not match, so it was changed after saving")
    name, parameters = str(saved.take("estimator", str)), str(saved.take("parameters", str))
    try:
        model = _ESTIMATORS[name](**json.loads(parameters))
    except (KeyError, ValueError, TypeError, RecursionError) as error:
        raise damaged(f"it names an unknown estimator or parameter ({error!r})") from error
    model._import_arrays(saved)
    return model


def _plain(value: Any) -> Any:
    """A parameter that JSON does not know, such as an array, as numbers and lists."""
    if np.asarray(value).dtype.kind not in "biuf":
        raise TypeError(f"A parameter of type {type(value).__name__} cannot be saved.")
    return np.asarray(value).tolist()


def _checksum(arrays: Mapping[str, Array]) -> int:
    checksum = 0
    for name in sorted(arrays.keys() - {"checksum"}):
        array = arrays[name]
        checksum = zlib.crc32(f"{name} {array.dtype.str} {array.shape}".encode(), checksum)
        for block in _blocks(array):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _blocks(array: Array) -> Iterator[memoryview]:
    """The bytes in C order. An array in another order is copied in pieces that fit the cache."""
    rows = np.atleast_1d(array)
    if rows.nbytes:
        step = max(1, _BLOCK_BYTES * len(rows) // rows.nbytes)
        for start in range(0, len(rows), step):
            yield np.ascontiguousarray(rows[start : start + step]).ravel().view(np.uint8).data


def _write_arrays(file: BinaryIO, arrays: Mapping[str, Array]) -> None:
    """As numpy.savez, but without its copies, and all in the order in which `load` needs them."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.lib.format.write_array_header_1_0(stream, header)
                for block in _blocks(array):
                    stream.write(block)


def _read_arrays(path: str | os.PathLike[str]) -> dict[str, Array]:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return dict(_read_member(archive, member) for member in archive.infolist())
        except _READ_ERRORS as error:
            raise damaged(f"{os.fspath(path)} is not a whole model file ({error})") from error


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[str, Array]:
    # Uncompressed members cannot take more memory than the file's own size.
    if member.compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"{member.filename} is compressed")
    with archive.open(member) as stream:
        array = np.lib.format.read_array(stream, allow_pickle=False)
    if array.dtype.kind not in "biufU" or array.itemsize == 0:
        raise ValueError(f"{member.filename} is not of numbers or text")
    return member.filename.removesuffix(".npy"), array

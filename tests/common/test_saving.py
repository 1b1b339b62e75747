import copy
import io
import os
import pickle
import zipfile

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, _files, _state, load, save
from samples import mixture


@pytest.fixture
def X():
    return pd.DataFrame(mixture(np.random.default_rng(2), 200, 2) * 20, columns=["007", "=é"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def by_file(model, path):
    save(model, path)
    return load(path)


def by_joblib(model, path):
    joblib.dump(model, path)
    return joblib.load(path, mmap_mode="r")


def fitted_attributes(model):
    names = [name for name in dir(model) if name.endswith("_") and not name.startswith("_")]
    return {name: getattr(model, name) for name in names}


def rewrite(path, *, mend_checksum, **changes):
    arrays = {name: a for name, a in (dict(np.load(path)) | changes).items() if a is not None}
    if mend_checksum:
        arrays["checksum"] = np.int64(_files._checksum(arrays))
    np.savez(path, **arrays)


PICKLERS = {
    "joblib": by_joblib,
    "pickle": lambda model, _: pickle.loads(pickle.dumps(model)),
    "deepcopy": lambda model, _: copy.deepcopy(model),
}


@pytest.mark.parametrize("duplicate", [by_file, *PICKLERS.values()], ids=["file", *PICKLERS])
def test_a_copy_is_whole(make, X, path, duplicate):
    model = make().fit(X)
    twin = duplicate(model, path)
    assert type(twin) is type(model)
    assert twin.get_params() == model.get_params()
    assert_array_equal(twin.predict(X * 1.01), model.predict(X * 1.01))
    expected, found = fitted_attributes(model), fitted_attributes(twin)
    assert found.keys() == expected.keys()
    assert str(found.pop("rules_", "")) == str(expected.pop("rules_", ""))
    np.testing.assert_equal(found, expected)


class Annotating:
    """Sets attributes of its own, before and after the fit that it inherits."""

    def fit(self, X):
        self.mean_ = X.to_numpy().mean()
        super().fit(X)
        self.first_labels_, self._notes_ = self.labels_, {"rows": len(X)}
        return self


class OwnUALM(Annotating, UALM): ...


class OwnSemiDen(Annotating, SemiDen): ...


class OwnDBSCAN(Annotating, DBSCAN): ...


class OwnKMeans(Annotating, SplitMergeKMeans): ...


@pytest.mark.parametrize("kind", [OwnUALM, OwnSemiDen, OwnDBSCAN, OwnKMeans])
@pytest.mark.parametrize("duplicate", PICKLERS.values(), ids=PICKLERS)
def test_a_subclass_keeps_its_own_attributes(kind, X, path, duplicate):
    twin = duplicate(kind().fit(X), path)
    assert (twin.mean_, twin._notes_) == (X.to_numpy().mean(), {"rows": len(X)})
    assert_array_equal(twin.first_labels_, twin.predict(X))


def test_no_array_is_pickled_twice(make, path):
    model = make().fit(mixture(np.random.default_rng(0), 20_000, 2))
    save(model, path)
    size = path.stat().st_size
    joblib.dump(model, path)
    assert path.stat().st_size < size + model.labels_.nbytes / 2


def test_numpy_reads_arrays_of_any_layout_back(path, monkeypatch):
    monkeypatch.setattr(_files, "_BLOCK_BYTES", 100)
    table = np.arange(600.0).reshape(200, 3)
    layouts = [table, table.T, table[::-2], table[:0], table.astype(">f4"), table > 9, table[0, 0]]
    arrays = {str(i): np.asarray(array) for i, array in enumerate([*layouts, "é", ["a", "bc"]])}
    with path.open("wb") as file:
        _files._write_arrays(file, arrays)
    with np.load(path) as found:
        np.testing.assert_equal(dict(found), arrays)


def test_labels_that_the_user_changed_in_place_still_load(make, X, path):
    model = make().fit(X)
    model.labels_ += 5
    assert_array_equal(by_file(model, path).labels_, model.labels_)


def test_parameters_may_be_numpy_values(X, path):
    model = UALM(np.float32(0.25), 0, levels=np.array([9, 12]), bounds=(X.min(), X.max())).fit(X)
    assert_array_equal(by_file(model, path).fit(X).labels_, model.labels_)


def test_only_fitted_estimators_are_saved(make, path):
    with pytest.raises(NotFittedError):
        save(make(), path)
    with pytest.raises(TypeError, match=r"got \w+Path"):
        save(path, make())


def test_a_failed_save_leaves_the_old_file_whole(X, path, monkeypatch):
    save(UALM(0.1, 0.1).fit(X), path)
    before = path.read_bytes()

    def full_disk(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save(UALM(0.2, 0.1).fit(X), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs")
@pytest.mark.parametrize("kind", ["mkfifo", "mkdir"])
def test_only_a_regular_file_is_replaced(X, path, kind):
    getattr(os, kind)(path)
    with pytest.raises(OSError, match="Not a regular file"):
        save(UALM(0.1, 0.1).fit(X), path)
    assert not path.is_file()
    assert list(path.parent.iterdir()) == [path]


def test_a_missing_folder_is_reported_by_the_given_path(X, path):
    with pytest.raises(FileNotFoundError) as caught:
        save(UALM(0.1, 0.1).fit(X), path / "model.npz")
    assert caught.value.filename == str(path / "model.npz")


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot sync a folder")
def test_the_file_is_synced_before_renaming_and_the_folder_after(X, path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, path.exists())))
    save(UALM(0.1, 0.1).fit(X), path)
    assert synced == [(path.stat().st_ino, False), (path.parent.stat().st_ino, True)]


def test_a_file_cut_short(make, X, path):
    save(make().fit(X), path)
    whole = path.read_bytes()
    for length in np.linspace(0, len(whole) - 1, 20, dtype=int):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="damaged"):
            load(path)


def test_an_edited_file(make, X, path):
    model = make().fit(X)
    save(model, path)
    rewrite(path, mend_checksum=False, labels=model.labels_[::-1])
    with pytest.raises(ValueError, match="changed after saving"):
        load(path)


def test_a_later_format(X, path):
    save(UALM(0.1, 0.1).fit(X), path)
    rewrite(path, mend_checksum=False, format_version=np.int64(99))
    with pytest.raises(ValueError, match=r"format 99.*Upgrade"):
        load(path)


def test_a_pickle_of_a_later_format(X, monkeypatch):
    pickled = pickle.dumps(UALM(0.1, 0.1).fit(X))
    monkeypatch.setattr(_state, "FORMAT_VERSION", 0)
    with pytest.raises(ValueError, match="Upgrade"):
        pickle.loads(pickled)


def test_pickled_objects_are_never_loaded(X, path):
    save(UALM(0.1, 0.1).fit(X), path)
    rewrite(path, mend_checksum=False, labels=np.array([print], dtype=object))
    with pytest.raises(ValueError, match=r"damaged.*allow_pickle"):
        load(path)


def test_a_header_that_claims_a_huge_array(path):
    header = io.BytesIO()
    description = {"descr": "<f8", "fortran_order": False, "shape": (2**50,)}
    np.lib.format.write_array_header_1_0(header, description)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("cells.npy", header.getvalue())
    with pytest.raises(ValueError, match="damaged"):
        load(path)


def spoiled_versions(array):
    yield from (
        None,
        array[..., None],
        np.zeros(array.shape, bool if array.dtype.kind == "U" else str),
    )
    if array.ndim:
        yield from (array[:-1], array[::-1])
    if array.dtype.kind in "iuf":
        huge = np.finfo(array.dtype) if array.dtype.kind == "f" else np.iinfo(array.dtype)
        yield from (np.full_like(array, value) for value in (0, huge.min, huge.max))
    if array.dtype.kind == "f":
        yield np.full_like(array, np.nan)


def test_each_array_is_checked_even_if_the_checksum_fits(make, X, path):
    """Whatever is accepted must be safe to use; the sanitizers watch for stray reads."""
    save(make().fit(X), path)
    whole, arrays = path.read_bytes(), dict(np.load(path))
    refusals = []
    for name in arrays.keys() - {"checksum", "feature_names_in"}:
        for spoiled in spoiled_versions(arrays[name]):
            path.write_bytes(whole)
            rewrite(path, mend_checksum=True, **{name: spoiled})
            try:
                model = load(path)
            except ValueError as error:
                refusals.append(str(error))
                continue
            labels = model.predict(X)
            assert -1 <= labels.min() <= labels.max() < model.n_clusters_, name
    assert len(refusals) > 3 * (len(arrays) - 2)
    assert all("damaged" in message or "Upgrade" in message for message in refusals)

"""Seeded fuzzers. The tests run a few seeds; for a long run, on a sanitized build:

PYTHONPATH=tests python tests/fuzz/fuzzers.py estimators|loader SECONDS [FIRST_SEED]
"""

import itertools
import pickle
import re
import sys
import tempfile
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, _files, load, save
from samples import mixture

ODD_NUMBERS = [0, -0.0, 1, -1, 5e-324, 1e-300, 1e300, -1.7e308, 1.7e308, 2.0**52, np.nan, np.inf]
ODD_VALUES = [*ODD_NUMBERS, None, True, "auto", "", 2**31, 2**70, [], [1, 2], [[1]], 0.5]
N_CLASSES = 3
TOO_LARGE = "Lower levels|Give a number for threshold|Raise threshold"


def pick(rng, options):
    return options[rng.integers(len(options))]


def random_rows(rng):
    n_rows, n_columns = pick(rng, [1, 2, 3, 9, 40, 300, 1500]), pick(rng, [1, 2, 2, 2, 3, 3, 5, 9])
    X = mixture(rng, n_rows, n_columns)
    with np.errstate(all="ignore"):
        for _ in range(rng.integers(4)):
            some = rng.random(n_rows) < pick(rng, [0.01, 0.3, 1])
            match rng.integers(7):
                case 0:
                    X = X.round(rng.integers(3))
                case 1:
                    X[some] = X[0]
                case 2:
                    X[some, rng.integers(n_columns)] = pick(rng, ODD_NUMBERS)
                case 3:
                    X *= 10.0 ** rng.integers(-300, 300)
                case 4:
                    X *= 10.0 ** rng.integers(-9, 9, n_columns)
                case 5:
                    X += 10.0 ** rng.integers(17)
                case 6:
                    X = X.astype(np.float32)[::-1]
    return X


def random_ualm(rng, X):
    params = pick(
        rng,
        [
            {},
            {},
            {"bandwidth": 10 ** rng.uniform(-3, 1)},
            {"ink_radius": 10 ** rng.uniform(-3, 0)},
            {"ink_radius": pick(rng, ["auto", "plateau", 0.1]), "levels": int(rng.integers(2, 14))},
            {"coordinates": "latlon", "bandwidth": pick(rng, [None, 10 ** rng.uniform(0, 8)])},
        ],
    ) | pick(rng, [{}, {}, {"threshold": "mean"}, {"threshold": rng.random()}, {"min_samples": 3}])
    if rng.random() < 0.2:
        params["bounds"] = (-rng.random(), rng.random())
    model = UALM(
        connectivity=pick(rng, ["full", "face"]),
        center_policy=pick(rng, ["mean", "max", "median", "median_interval"]),
        outliers=pick(rng, ["sum", "mean", "keep", "nearest"]),
        min_cluster_size=pick(rng, ["auto", "auto", 7]),
        **params,
    )
    return model, random_weights(rng, X)


def random_weights(rng, X):
    odd = np.where(rng.random(len(X)) < 0.1, pick(rng, ODD_NUMBERS), 1)
    weights = [None, None, None, rng.integers(0, 4, len(X)), rng.random(len(X)) ** 9, odd]
    return {"sample_weight": pick(rng, weights)}


def random_semiden(rng, X):
    model = SemiDen(
        pick(rng, ["auto", 1, 3, 30]),
        min_cluster_size=pick(rng, ["auto", 2, 20]),
        algorithm=pick(rng, ["robust", "paper"]),
        feature_weights=pick(rng, [None, "learn", rng.random(X.shape[1]).round(1)]),
    )
    names = [name for name in ("must_link", "cannot_link") if rng.random() < 0.6]
    hints = {name: rng.integers(len(X), size=(rng.integers(len(X) // 3 + 2), 2)) for name in names}
    if rng.random() < 0.2:
        hints["partial_labels"] = np.maximum(rng.integers(-30, N_CLASSES, len(X)), -1)
    return model, hints


def random_dbscan(rng, X):
    model = DBSCAN(
        10 ** pick(rng, [rng.uniform(-3, 1), rng.uniform(-300, 300)]),
        min_samples=pick(rng, [1, 2, 5, 70]),
        metric=pick(rng, ["euclidean", "euclidean", "cosine", "haversine"]),
    )
    return model, random_weights(rng, X)


def random_kmeans(rng, X):
    model = SplitMergeKMeans(
        pick(rng, ["auto", "auto", 1, 2, 17]),
        min_clusters=pick(rng, [1, 1, 3]),
        max_clusters=pick(rng, [None, None, 4]),
        outliers=pick(rng, [False, True]),
        random_state=int(rng.integers(99)),
    )
    return model, random_weights(rng, X)


def exercise(model, X):
    """Use all that a fitted model offers, and return its labels for X."""
    labels = model.predict(X)
    assert -1 <= labels.min() <= labels.max() < model.n_clusters_
    assert len(model.cluster_sizes_) == len(model.cluster_bounds_) == model.n_clusters_
    if isinstance(model, UALM):
        assert len(model.cluster_centers_) == model.n_clusters_
        scores, by_rules = model.score_samples(X), model.rules_.predict(X)
        assert ((scores >= 0) & (scores <= 1)).all()
        assert_array_equal(by_rules[by_rules >= 0], labels[by_rules >= 0])
    return labels


def contradict(n_rows, must_link=(), cannot_link=(), partial_labels=None):
    classes = np.full(n_rows, -1) if partial_labels is None else partial_labels
    known = np.flatnonzero(classes >= 0)
    # Each class is one more node, tied to its rows.
    ties = np.r_[np.reshape(must_link, (-1, 2)), np.c_[known, n_rows + classes[known]]].astype(int)
    graph = coo_matrix((np.ones(len(ties)), tuple(ties.T)), (n_rows + N_CLASSES,) * 2)
    group = connected_components(graph)[1]
    return len(set(group[n_rows:])) < N_CLASSES or any(group[a] == group[b] for a, b in cannot_link)


def faults(model, X, hints):
    """What a refusal may say, for each thing that really is wrong with this input."""
    is_finite, weights = np.isfinite(X).all(), hints.get("sample_weight")
    found = {}
    if weights is not None:
        total = weights.sum(dtype=float)
        found["sample_weight"] = not (weights.min() >= 0 and 1e-10 <= total < 4e18)
    if isinstance(model, SplitMergeKMeans):
        least = model.min_clusters if model.n_clusters == "auto" else model.n_clusters
        found |= {"too few for": len(X) < least, "NaN or infinity": not is_finite}
    elif isinstance(model, DBSCAN):
        on_globe = model.metric == "haversine"
        found |= {
            "2 columns": on_globe and X.shape[1] != 2,
            "latitude of": on_globe and (np.abs(X[:, 0]) > np.pi / 2).any(),
        }
    elif isinstance(model, SemiDen):
        found |= {
            "contradict each other|from itself": contradict(len(X), **hints),
            "NaN or infinity": hints and not is_finite,
            "feature_weights": np.ndim(model.feature_weights) and not model.feature_weights.any(),
        }
    else:
        extent = float(np.abs(X[np.isfinite(X)]).max(initial=0))
        found |= {
            "needs 2 columns": model.coordinates and X.shape[1] != 2,
            "must be in degrees": model.coordinates and extent > 90,
            "times levels overflows": model.bandwidth is None and extent > 1e290,
            "sample_weight must total at least": weights is not None and weights.min() < 1e-10,
            TOO_LARGE: X.shape[1] > (2 if model.threshold == "mean" else 4)
            and (model.levels != "auto" or model.threshold == "mean"),
        }
    return [pattern for pattern, is_wrong in found.items() if is_wrong]


def refusal(error, patterns):
    """False, if the error is one of those that the input allows."""
    if not any(re.search(pattern, str(error)) for pattern in patterns):
        raise error
    return False


def estimators(seed):
    """A fit gives a sound model, or names a real fault of its input. Returns which."""
    rng = np.random.default_rng(seed)
    X = random_rows(rng)
    makers = [random_ualm, random_ualm, random_semiden, random_dbscan, random_kmeans]
    model, hints = pick(rng, makers)(rng, X)
    allowed = faults(model, X, hints)
    if rng.random() < 0.15:
        name = pick(rng, sorted(model.get_params().keys() - {"verbose"}))
        model.set_params(**{name: pick(rng, ODD_VALUES)})
        allowed.append("random_state|to seed" if name == "random_state" else name)
    try:
        labels = model.fit(X, **hints).labels_
    except (ValueError, TypeError) as error:
        assert "incompatible" not in str(error), "the core's own message reached the user"  # noqa: PT017
        return refusal(error, allowed)
    predicted = exercise(model, X)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), predicted)
    assert (np.diff(model.cluster_sizes_) <= 0).all()
    assert np.isfinite(getattr(model, "cluster_centers_", 0)).all()
    if not (isinstance(model, SemiDen) and hints):
        assert_array_equal(predicted, labels)
    for first, second in hints.get("must_link", []):
        assert labels[first] == labels[second]
    for first, second in hints.get("cannot_link", []):
        assert labels[first] != labels[second] or labels[first] == -1
    return True


@cache
def saved_models():
    X = mixture(np.random.default_rng(0), 120, 2)
    models = [
        UALM().fit(X),
        UALM(0.1, 0.2, levels=20, outliers="nearest").fit(X, sample_weight=np.arange(120) / 7),
        UALM(bandwidth=2e4, min_samples=3, coordinates="lonlat").fit(X),
        SemiDen(feature_weights="learn").fit(X, must_link=[(0, 1)], cannot_link=[(2, 3)]),
        SplitMergeKMeans(outliers=True).fit(X),
        DBSCAN(0.1).fit(X, sample_weight=np.arange(120) / 70),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for number, model in enumerate(models):
            save(model, f"{folder}/{number}")
        return X, [path.read_bytes() for path in sorted(Path(folder).iterdir())]


def scrambled(rng, original):
    data = np.frombuffer(original, np.uint8).copy()
    if len(data):
        places = rng.integers(len(data), size=pick(rng, [1, 1, 2, 8]))
        data[places] = pick(rng, [0, 255, 127, *rng.integers(32, 127, 2), rng.integers(256)])
    return data


def loader(seed):
    """A damaged file gives a ValueError or a model that is safe to use. Returns which."""
    rng = np.random.default_rng(seed)
    X, files = saved_models()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.npz"
        path.write_bytes(pick(rng, files))
        if rng.random() < 0.3:
            path.write_bytes(scrambled(rng, path.read_bytes()))
        else:
            # With the checksum mended, so that the checks behind it are reached.
            arrays = dict(np.load(path))
            for name in rng.choice(sorted(arrays), rng.integers(1, 3)):
                old = arrays[name]
                arrays[name] = scrambled(rng, old.tobytes()).view(old.dtype).reshape(old.shape)
            np.savez(path, **arrays | {"checksum": np.int64(_files._checksum(arrays))})
        try:
            model = load(path)
        except ValueError as error:
            return refusal(error, ["model is damaged", "Upgrade inkspread"])
    try:
        exercise(model, X)
    except ValueError as error:
        return refusal(error, [TOO_LARGE])
    return True


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    fuzzer, seconds = {"estimators": estimators, "loader": loader}[sys.argv[1]], float(sys.argv[2])
    outcomes = []
    for seed in itertools.count(int(sys.argv[3]) if sys.argv[3:] else 0):
        start = time.process_time()
        if start > seconds:
            break
        try:
            outcomes.append(fuzzer(seed))
        except Exception as error:
            outcomes.append(None)
            print(f"seed {seed} failed: {error!r:.200}", flush=True)
        if time.process_time() - start > 10:
            print(f"seed {seed} took {time.process_time() - start:.0f} s", flush=True)
    print(f"{len(outcomes)} cases: {outcomes.count(True)} accepted, {outcomes.count(None)} failed")
    sys.exit(None in outcomes)

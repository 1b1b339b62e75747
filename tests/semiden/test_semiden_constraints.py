"""Constraints are never broken, steer the result, and are refused if they make no sense."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from inkspread import SemiDen
from reference.semiden import assert_same_partition
from samples import mixture, two_blobs


def pairs_from(truth, n_pairs, rng):
    pairs = rng.integers(len(truth), size=(n_pairs, 2))
    is_same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return {"must_link": pairs[is_same], "cannot_link": pairs[~is_same]}


def hostile_case(seed, repeats):
    """Constraints that are consistent, but have nothing to do with where the rows lie."""
    rng = np.random.default_rng(seed)
    n_rows = int(rng.choice([3, 12, 60, 400]))
    X = mixture(rng, n_rows, rng.integers(1, 6))
    if repeats:
        X = X.round(rng.integers(0, 2))
    truth = rng.integers(rng.choice([2, 5, 40]), size=n_rows)
    known = pairs_from(truth, int(n_rows * rng.choice([0.05, 0.5, 4])), rng)
    known["partial_labels"] = np.where(rng.random(n_rows) < rng.choice([0, 0.1, 1]), truth, -1)
    return X, known


@pytest.mark.parametrize("repeats", [False, True])
def test_no_constraint_is_broken(algorithm, repeats):
    for seed in range(150):
        X, known = hostile_case(seed, repeats)
        settings = {"min_cluster_size": 25, "feature_weights": "learn"} if seed % 4 == 0 else {}
        model = SemiDen(algorithm=algorithm, **settings).fit(X, **known)
        labels, classes = model.labels_, known["partial_labels"]
        together, apart = labels[known["must_link"]], labels[known["cannot_link"]]
        assert_array_equal(together[:, 0], together[:, 1])
        assert ((apart[:, 0] != apart[:, 1]) | (apart[:, 0] < 0)).all()
        assert_same_partition(labels[classes >= 0], classes[classes >= 0])
        assert_array_equal(np.bincount(labels[labels >= 0]), model.cluster_sizes_)
        if not repeats:
            assert_array_equal(model.predict(X), labels)


def test_the_order_of_rows_and_pairs_does_not_matter(algorithm):
    for seed in range(60):
        X, known = hostile_case(seed, repeats=False)
        order = np.random.default_rng(seed).permutation(len(X))
        place = np.argsort(order)
        shuffled = {name: place[known[name]][::-1, ::-1] for name in ("must_link", "cannot_link")}
        model = SemiDen(algorithm=algorithm, feature_weights="learn" if seed % 2 else None)
        labels = model.fit_predict(
            X[order], partial_labels=known["partial_labels"][order], **shuffled
        )
        assert_same_partition(labels, model.fit_predict(X, **known)[order])


@pytest.mark.parametrize("n_rows", [300, 1000, 20_000])
@pytest.mark.parametrize("kind", ["cannot_link", "partial_labels"])
def test_a_cannot_link_cuts_a_dense_bridge(n_rows, kind):
    for seed in range(4 if n_rows < 10_000 else 1):
        rng = np.random.default_rng(seed)
        X = rng.uniform([-3, -1], [3, 1], (3 * n_rows, 2))
        X = X[(np.hypot(np.abs(X[:, 0]) - 2, X[:, 1]) < 1) | (np.abs(X[:, 1]) < 0.25)]
        X[:2] = [[-2, 0], [2, 0]]
        known = [(0, 1)] if kind == "cannot_link" else np.r_[0, 1, np.full(len(X) - 2, -1)]
        model = SemiDen().fit(X, **{kind: known})
        assert model.n_clusters_ == 2
        assert (model.labels_[X[:, 0] < -1.2] == model.labels_[0]).mean() > 0.98
        assert (model.labels_[X[:, 0] > 1.2] == model.labels_[1]).mean() > 0.98


@pytest.mark.parametrize("kind", ["must_link", "partial_labels"])
def test_one_tie_joins_a_sparse_cluster_to_a_dense_one(kind):
    rng = np.random.default_rng(0)
    X = np.r_[rng.normal(0, 0.05, (900, 2)), rng.normal(20, 2, (100, 2))]
    X[[0, -1]] = [[0, 0], [20, 20]]
    assert SemiDen().fit(X).n_clusters_ == 2
    known = [(0, 999)] if kind == "must_link" else np.r_[4, np.full(998, -1), 4]
    assert (SemiDen().fit_predict(X, **{kind: known}) == 0).mean() > 0.99


def test_a_tie_to_background_does_not_join_clusters():
    X, _ = two_blobs()
    X[0], X[2], X[3] = [20, 20], [0, 0], [-8, -8]
    labels = SemiDen().fit_predict(X, must_link=[(0, 3)])
    assert labels[3] == labels[0] != labels[2]


def test_right_pairs_outvote_wrong_ones():
    X, truth = two_blobs()
    known = pairs_from(truth, 60, np.random.default_rng(0))
    known["must_link"] = np.r_[known["must_link"], [(0, 2)]]
    known["cannot_link"] = np.r_[known["cannot_link"], [(3, 4)]]
    assert adjusted_rand_score(truth, SemiDen().fit_predict(X, **known)) > 0.98


def test_pairs_find_classes_that_no_valley_parts():
    rng = np.random.default_rng(0)
    X = rng.random((1500, 2))
    truth = (X[:, 0] > 0.5).astype(int)
    assert adjusted_rand_score(truth, SemiDen().fit_predict(X, **pairs_from(truth, 600, rng))) > 0.8
    partial = np.where(rng.random(1500) < 0.1, truth, -1)
    assert adjusted_rand_score(truth, SemiDen().fit_predict(X, partial_labels=partial)) > 0.8


def test_pairs_keep_a_sparse_class_from_being_background():
    rng = np.random.default_rng(0)
    X = np.r_[rng.normal(0, 0.02, (700, 2)), rng.uniform(-1, 1, (300, 2))]
    truth = np.repeat([0, 1], [700, 300])
    assert (SemiDen().fit_predict(X)[700:] < 0).mean() > 0.9
    assert adjusted_rand_score(truth, SemiDen().fit_predict(X, **pairs_from(truth, 200, rng))) > 0.9


def test_long_chains_and_large_classes_are_never_expanded(algorithm):
    X, truth = two_blobs(100_000)
    chain = np.c_[np.arange(len(X) - 1), np.arange(1, len(X))]
    model = SemiDen(algorithm=algorithm)
    assert not model.fit_predict(X, must_link=chain).any()
    assert_array_equal(model.fit_predict(X, partial_labels=truth), truth)
    with pytest.raises(ValueError, match=r"chain 0 - 1 - 2 .* \(99970 more\) .* 99998 - 99999\."):
        model.fit(X, must_link=chain, cannot_link=[(0, len(X) - 1)])


def labelled(**classes):
    labels = np.full(20, -1)
    labels[[int(name[1:]) for name in classes]] = list(classes.values())
    return labels


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"must_link": [(1, 5), (5, 9)], "cannot_link": [(1, 9)]}, "rows 1 and 9.* 1 - 5 - 9"),
        ({"must_link": [(1, 5)], "cannot_link": [(5, 1)]}, "chain 1 - 5"),
        ({"cannot_link": [(4, 4)]}, "row 4 from itself"),
        ({"must_link": [(2, 19)]}, "rows 2 and 19, but row 19 holds NaN"),
        ({"must_link": [(0, 1), (2, -1)]}, r"must_link has the pair \(2, -1\)"),
        ({"cannot_link": [(0, 1.5)]}, r"cannot_link has the pair \(0.0, 1.5\)"),
        ({"must_link": [(0, 20)]}, r"\(0, 20\), but rows are whole numbers from 0 to 19"),
        ({"must_link": [(0, 10**30)]}, "has the pair"),
        ({"must_link": [(0, np.nan)]}, "has the pair"),
        ({"must_link": [(0, None)]}, "has the pair"),
        ({"must_link": [(0, 1), (2,)]}, "must_link must"),
        ({"must_link": [0, 1]}, "list of pairs"),
        ({"must_link": [("a", "b")]}, "whole numbers"),
        ({"must_link": [(True, False)]}, "whole numbers"),
        ({"partial_labels": labelled(r1=0, r9=1), "must_link": [(1, 5), (5, 9)]}, "1 - 5 - 9"),
        ({"partial_labels": labelled(r1=7, r9=7), "cannot_link": [(1, 9)]}, "chain 1 - 9"),
        ({"partial_labels": labelled(r3=-2)}, "-2 at row 3"),
        ({"partial_labels": np.full(20, np.nan)}, "nan at row 0"),
        ({"partial_labels": np.ma.masked_equal(labelled(r0=1), -1) * 0}, "nan at row 1"),
        ({"must_link": {0, 1}}, "list of pairs"),
        ({"partial_labels": [0, 1]}, "X has 20 rows"),
    ],
)
def test_bad_constraints_are_refused_by_name(known, message, algorithm):
    X = two_blobs(20)[0]
    X[19, 1] = np.nan
    with pytest.raises(ValueError, match=message):
        SemiDen(algorithm=algorithm).fit(X, **known)


@pytest.mark.parametrize(
    "form",
    [
        *(set, frozenset, iter, tuple, pd.DataFrame, pd.Series),
        *(np.float32, np.uint8, np.asfortranarray),
        lambda pairs: [set(pairs[0])],
        lambda pairs: dict(enumerate(pairs)).values(),
    ],
)
def test_pairs_come_in_any_usual_form(form):
    X, _ = two_blobs()
    assert SemiDen().fit(X, must_link=form([(0, 2), (5, 5)]), cannot_link=[]).n_clusters_ == 1


@pytest.mark.parametrize("feature_weights", [None, "learn"])
def test_a_pair_counts_once_however_often_it_is_given(feature_weights):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=400)
    X = rng.normal(2 * truth[:, None], size=(400, 2))
    known = pairs_from(truth, 60, rng)
    # What np.argwhere makes of a symmetric matrix.
    both_ways = {name: np.r_[pairs, pairs[:, ::-1]] for name, pairs in known.items()}
    both_ways["must_link"] = np.r_[both_ways["must_link"], np.c_[:400, :400]]
    model = SemiDen(feature_weights=feature_weights)
    assert_array_equal(model.fit_predict(X, **both_ways), model.fit_predict(X, **known))


def test_constraints_pass_through_a_pipeline_and_cross_validation():
    X, truth = two_blobs()
    pipeline = make_pipeline(StandardScaler(), SemiDen())
    assert pipeline.fit(X, truth)[-1].n_clusters_ == 2
    assert not pipeline.fit_predict(X, semiden__must_link=[(0, 2)]).any()
    one_class = {"semiden__partial_labels": np.where(np.arange(len(X)) % 7, -1, 0)}
    folds = cross_validate(
        pipeline, X, params=one_class, scoring=lambda model, _: model[-1].n_clusters_, cv=3
    )
    assert folds["test_score"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("kind", ["pairs", "partial_labels"])
def test_learnt_weights_play_down_irrelevant_columns(kind):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=900)
    X = np.c_[truth + rng.normal(0, 0.1, 900), rng.normal(0, 2, (900, 4)), np.ones(900)]
    partial = {"partial_labels": np.where(rng.random(900) < 0.1, truth, -1)}
    known = pairs_from(truth, 200, rng) if kind == "pairs" else partial
    model = SemiDen(feature_weights="learn").fit(X, **known)
    assert (model.feature_weights_[0] > 2 * model.feature_weights_[1:]).all()
    plain = adjusted_rand_score(truth, SemiDen().fit_predict(X, **known))
    assert adjusted_rand_score(truth, model.labels_) > plain + 0.2
    assert_array_equal(model.predict(X), model.labels_)
    assert_array_equal(SemiDen(feature_weights="learn").fit(X).feature_weights_, 1)


def test_given_weights_scale_the_columns():
    X = mixture(np.random.default_rng(0), 500, 3)
    model, scaled = SemiDen(feature_weights=[3, 0, 0.5]).fit(X), SemiDen().fit(X * [3, 0, 0.5])
    assert_array_equal(model.labels_, scaled.labels_)
    assert_allclose(model.density_, scaled.density_)

"""Cuts, layers and membership, which UALM() and SemiDen() share."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score as ari

from inkspread import UALM, SemiDen, load, save
from plain_inputs import districts
from samples import gaussians, mixture, two_blobs


def noisy(seed, n_columns=2):
    return mixture(np.random.default_rng(seed), 2000, n_columns)


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_equals_a_fit_and_cuts_nest(make, seed):
    X = noisy(seed, 1 + seed)
    model = make().fit(X)
    coarser = np.zeros(len(X), int)
    for count in (1, 2, 3, 5, 9, 30):
        cut = model.with_clusters(count)
        assert cut.n_clusters_ == cut.n_clusters == count
        assert_array_equal(cut.labels_, make(n_clusters=count).fit_predict(X))
        assert_array_equal(cut.labels_, cut.predict(X))
        assert_array_equal(cut.cluster_sizes_, np.bincount(cut.labels_[cut.labels_ >= 0]))
        for cluster in range(count):
            rows = cut.labels_ == cluster
            assert len(set(coarser[rows])) == 1
            lower, upper = cut.cluster_bounds_[cluster]
            assert ((lower <= X[rows]) & (X[rows] <= upper)).all()
        coarser = cut.labels_
    assert_array_equal(model.with_clusters(model.n_clusters_).labels_, model.labels_)
    assert_array_equal(cut.with_clusters("auto").labels_, model.labels_)
    assert model.n_clusters == "auto"


def test_a_cut_goes_by_mass_as_well_as_distinctness(make):
    centers = [[0, 0], [7, 0], [0, 14], [7, -14], [-14, 0]]
    X, truth = gaussians(centers, [1, 1, 0.1, 0.1, 0.1], [3000, 3000, 20, 20, 20])
    assert make().fit(X).n_clusters_ == 5
    assert ari(truth[:6000], make(n_clusters=2).fit_predict(X)[:6000]) > 0.98


def test_layers_are_the_natural_levels(make):
    assert make().fit(districts(np.random.default_rng(0))[0]).layers_ == [3, 12]


def test_too_few_clusters_warn(make):
    X = np.repeat([[0.0], [1.0], [9.0]], 3, axis=0)
    with pytest.warns(match="n_clusters is 50, but the data gives only"):
        assert make(n_clusters=50).fit(X).n_clusters_ <= 3


@pytest.mark.parametrize("value", [0, -1, 2.5, "many", None, True])
def test_a_bad_count_leaves_the_fit_in_place(make, value):
    X, truth = two_blobs()
    model = make().fit(X)
    with pytest.raises((ValueError, TypeError), match="n_clusters"):
        model.with_clusters(value)
    with pytest.raises((ValueError, TypeError), match="n_clusters"):
        model.set_params(n_clusters=value).fit(X[:100])
    assert_array_equal(model.labels_, truth)


@pytest.mark.parametrize("model", [UALM(bandwidth=1, min_samples=5), SemiDen(algorithm="paper")])
def test_only_an_automatic_fit_has_a_tree(model):
    X, _ = two_blobs()
    model.fit(X)
    for name in ("tree_", "layers_", "probabilities_", "predict_proba"):
        assert not hasattr(model, name)
    with pytest.raises(ValueError, match="Refit"):
        model.with_clusters(2)
    with pytest.warns(match="no effect"):
        model.set_params(n_clusters=3).fit(X)


def test_min_cluster_size_prunes_the_tree(make):
    X, _ = gaussians([[0, 0], [20, 0], [0, 40]], 1, [600, 500, 30])
    assert_array_equal(make().fit_predict(X)[-30:], 2)
    model = make(min_cluster_size=31).fit(X)
    assert_array_equal(model.labels_[-30:], -1)
    assert model.with_clusters(len(model.tree_)).cluster_sizes_.min() >= 31
    with pytest.warns(match="only 0"):
        assert_array_equal(make(min_cluster_size=2000, n_clusters=1).fit_predict(X), -1)


def test_a_given_least_size_lets_a_remote_pair_be_a_cluster(make):
    X = np.r_[two_blobs()[0], [[90, -90], [90, -90.1]]]
    assert_array_equal(make().fit_predict(X)[-2:], -1)
    assert_array_equal(make(min_cluster_size=2).fit_predict(X)[-2:], 2)


def test_probabilities_peak_in_every_cluster(make):
    X, truth = gaussians([[0, 0], [60, 0]], [0.1, 4], 1000)
    model = make().fit(np.r_[X, [[-900, 900]]])
    for cut in (model, model.with_clusters(6)):
        assert cut.probabilities_.dtype == np.float32
        assert_array_equal(cut.probabilities_ > 0, cut.labels_ >= 0)
        for cluster in range(cut.n_clusters_):
            assert cut.probabilities_[cut.labels_ == cluster].max() == 1
    distances = np.hypot(*(X[truth == 1] - [60, 0]).T)
    assert spearmanr(model.probabilities_[:-1][truth == 1], -distances)[0] > 0.8


def test_memberships_agree_with_labels_and_share_a_border(make):
    X, _ = gaussians([[0, 0], [5, 0]], 1, [1500, 1400])
    model = make().fit(np.r_[X, [[0, 900]]])
    memberships = model.predict_proba(X)
    assert_allclose(memberships.sum(axis=1), model.probabilities_[:-1], rtol=1e-6)
    assert_array_equal(memberships.argmax(axis=1), model.labels_[:-1].clip(0))
    assert memberships[abs(X[:, 0] - 2.5) < 0.3].min(axis=1).max() > 0.05
    assert_array_equal(model.predict_proba([[0, 0], [0, 900]]) > 0, [[1, 0], [0, 0]])


def test_the_tree_as_a_table(make):
    model = make().fit(noisy(0))
    nodes = model.tree_.to_frame()
    assert len(nodes) == 2 * len(model.tree_) - 1
    assert (nodes.parent < nodes.index).all()
    assert np.isfinite(nodes.distinctness).all()
    children = nodes[1:].groupby("parent")["size"].sum()
    assert_array_equal(children, nodes["size"][children.index])
    assert nodes["size"][0] == model.with_clusters(len(model.tree_)).cluster_sizes_.sum()


def test_a_loaded_model_can_be_cut(make, tmp_path):
    X = noisy(1)
    model = make(n_clusters=4).fit(X)
    save(model, tmp_path / "model")
    ours, theirs = model.with_clusters(11), load(tmp_path / "model").with_clusters(11)
    for name in ("labels_", "probabilities_", "layers_", "cluster_centers_", "cluster_bounds_"):
        assert_array_equal(getattr(theirs, name), getattr(ours, name))
    assert_array_equal(theirs.predict_proba(X + 0.01), ours.predict_proba(X + 0.01))


def test_rules_follow_a_cut():
    X = noisy(2)
    cut = UALM().fit(X).with_clusters(12)
    assert_array_equal(cut.rules_.predict(X), cut.labels_)


def test_nearest_labels_every_row_in_every_cut():
    model = UALM(outliers="nearest").fit(noisy(0))
    assert model.with_clusters(1).labels_.tolist() == [0] * 2000
    assert model.with_clusters(9).predict([[1e6, 0]])[0] >= 0


@pytest.mark.parametrize("seed", range(6))
def test_cuts_nest_when_every_row_is_labelled(seed):
    model = UALM(outliers="nearest").fit(noisy(seed, 5))
    for count in range(1, 12):
        pairs = np.c_[model.with_clusters(count + 1).labels_, model.with_clusters(count).labels_]
        assert len(np.unique(pairs, axis=0)) == count + 1


def test_constraints_treat_a_row_without_direction_as_missing():
    X, _ = gaussians(8 * np.eye(2, 5), 1, 50)
    X[3] = 0
    model = SemiDen(metric="cosine")
    for known in ({"cannot_link": [(3, 5)]}, {"partial_labels": np.arange(100) // 50}):
        with pytest.warns(match="1 row"):
            assert model.fit_predict(X, **known)[3] == -1
    with pytest.raises(ValueError, match=r"row 3 .* no direction"):
        model.fit(X, must_link=[(3, 5)])


def test_an_automatic_threshold_keeps_to_the_tree():
    X, truth = two_blobs(2000)
    model = UALM().fit(X)
    assert_array_equal(model.with_threshold("auto").predict(X), model.labels_)
    regrown = model.with_threshold(0.9).with_threshold("auto")
    assert regrown.layers_ == [2]
    assert ari(truth, regrown.predict(X)) > 0.99


@pytest.mark.parametrize(
    "lazy", [lambda X: da.from_array(X, (700, -1)), lambda X: dd.from_pandas(pd.DataFrame(X), 3)]
)
def test_a_cut_of_dask_rows_stays_lazy(lazy):
    X = noisy(3)
    ours, theirs = (UALM().fit(rows).with_clusters(7) for rows in (X, lazy(X)))
    assert_array_equal(theirs.labels_.compute(), ours.labels_)
    assert_array_equal(theirs.probabilities_.compute(), ours.probabilities_)


def test_semiden_scores_follow_the_density():
    X, _ = gaussians([[0, 0]], 1, 3000)
    scores = SemiDen().fit(X).score_samples(np.r_[X, [[50, 0]]])
    assert (scores.max(), scores[-1]) == (1, 0)
    assert spearmanr(scores[:-1], -np.hypot(*X.T))[0] > 0.85


def test_cosine_sees_directions_alone(tmp_path):
    rng = np.random.default_rng(0)
    X, truth = gaussians(8 * np.eye(3, 20), 1, [300, 200, 100])
    X *= 10 ** rng.uniform(-200, 200, (len(X), 1))
    with pytest.warns(match="1 row"):
        model = SemiDen(metric="cosine").fit(np.r_[X, np.zeros((1, 20))])
    assert ari(truth, model.labels_[:-1]) > 0.98
    assert model.labels_[-1] == -1
    save(model, tmp_path / "model")
    assert_array_equal(load(tmp_path / "model").predict(4 * X), model.labels_[:-1])
    with pytest.raises(ValueError, match="metric"):
        SemiDen(metric="manhattan").fit(X)


@pytest.mark.filterwarnings("ignore:n_clusters")
@pytest.mark.parametrize("seed", range(12))
def test_no_cut_breaks_a_constraint(seed):
    rng = np.random.default_rng(seed)
    X, hidden = noisy(seed)[:400], rng.integers(4, size=400)
    pairs = rng.integers(400, size=(rng.choice([4, 60]), 2))
    is_same = hidden[pairs[:, 0]] == hidden[pairs[:, 1]]
    known = np.where(rng.random(400) < 0.02 * (seed % 2), hidden, -1)
    model = SemiDen().fit(
        X, must_link=pairs[is_same], cannot_link=pairs[~is_same], partial_labels=known
    )
    for count in (1, 2, 3, 5, 8, 20, 400):
        labels = model.with_clusters(count).labels_
        first, second = labels[pairs].T
        assert_array_equal((first == second) & (first >= 0), is_same)
        assert ari(known[known >= 0], labels[known >= 0]) == 1


def test_constraints_win_over_the_count():
    X, truth = gaussians([[0, 0], [10, 0], [60, 0]], 1, [300, 200, 100])
    with pytest.warns(match="the constraints need 2"):
        labels = SemiDen(n_clusters=1).fit_predict(X, cannot_link=[(0, 300)])
    assert ari(truth[:500], labels[:500]) > 0.99

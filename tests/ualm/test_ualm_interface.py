import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from inkspread import UALM, sweep
from samples import mixture, two_blobs


def test_rules_use_the_column_names_as_they_are():
    frame = pd.DataFrame({"größe {0}": [0.5, 1.5], "cluster": [10.5, 10.5]})
    rules = UALM(bandwidth=3, threshold=1).fit(frame).rules_
    assert str(rules) == "if 0.0 <= größe {0} < 2.0 and 10.0 <= cluster < 11.0 then cluster 0"
    assert list(rules) == [str(rules)]
    assert rules.to_frame().to_dict("list") == {
        "cluster": [0],
        "größe {0}_lower": [0.0],
        "größe {0}_upper": [2.0],
        "cluster_lower": [10.0],
        "cluster_upper": [11.0],
    }
    with pytest.raises(ValueError, match="feature names"):
        rules.predict(frame.iloc[:, ::-1])


def test_rounded_rules_stay_readable_far_from_zero_and_in_a_constant_column():
    X = np.column_stack([4e6 + np.arange(11), np.full(11, 7)])
    rules = UALM(0.1, 0, levels=11).fit(X).rules_
    assert rules.to_text(digits=3) == "if 4000000 <= x0 < 4000011 and x1 == 7.0 then cluster 0"


def test_a_filled_box_is_one_rule():
    X = np.mgrid[:9, :9, :9].reshape(3, -1).T
    assert len(UALM(0.1, 0, levels=9).fit(X).rules_) == 1


def test_rules_can_be_shortened_and_outlive_a_refit():
    X, _ = two_blobs()
    model = UALM(0.08, 0.01).fit(X)
    rules, labels = model.rules_, model.rules_.predict(X)
    lines = rules.to_text(digits=2, per_cluster=1).splitlines()
    assert [line[-9:] for line in lines] == ["cluster 0", "cluster 1"]
    assert lines[0].startswith(f"if {rules.lower[0, 0]:.2g} <= x0")
    model.fit(X[:, :1])
    assert_array_equal(rules.predict(X), labels)


def test_interval_midpoints_put_a_rings_center_in_its_hole():
    angles = np.linspace(0, 2 * np.pi, 2000)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    model = UALM(0.05, 0.2, levels=65, center_policy="median_interval").fit(ring)
    assert_allclose(model.cluster_centers_, [[0, 0]], atol=0.05)


@pytest.mark.parametrize("threshold", [0, 0.3, "mean"])
def test_with_threshold_equals_a_new_fit(threshold):
    X = mixture(np.random.default_rng(0), 500, 2)
    first = UALM(0.04, min_samples=9).fit(X)
    before = first.labels_.copy()
    derived, refitted = first.with_threshold(threshold), UALM(0.04, threshold).fit(X)
    assert derived.get_params() == refitted.get_params()
    assert_array_equal(derived.predict(X), refitted.labels_)
    assert_array_equal(derived.cluster_centers_, refitted.cluster_centers_)
    assert_array_equal(first.predict(X), before)


def test_threshold_attribute_repeats_the_cut_of_min_samples():
    X = mixture(np.random.default_rng(0), 500, 2)
    model = UALM(bandwidth=0.1, min_samples=9, min_cluster_size=0).fit(X)
    assert_array_equal(model.with_threshold(model.threshold_).predict(X), model.labels_)
    assert (model.cluster_thresholds_ >= model.threshold_).all()
    assert_allclose(model.bandwidth_, [0.1, 0.1])
    assert_allclose(model.levels_, np.ptp(X, axis=0) / 0.1 * 3, atol=2)
    assert model.ink_radius_ == pytest.approx(0.1 / np.ptp(X, axis=0).max(), rel=0.05)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"ink_radius": 0}, "ink_radius"),
        ({"ink_radius": 1.5}, "ink_radius"),
        ({"ink_radius": "best"}, "ink_radius"),
        ({"threshold": np.nan}, "threshold"),
        ({"threshold": None}, "threshold"),
        ({"bandwidth": -1}, "bandwidth"),
        ({"bandwidth": [1, 2, 3]}, "bandwidth"),
        ({"bandwidth": 1, "ink_radius": 0.1}, "not both"),
        ({"bandwidth": 1, "levels": 9}, "not both"),
        ({"min_samples": 3, "threshold": 0.1}, "not both"),
        ({"min_samples": 0}, "min_samples"),
        ({"levels": 1}, "levels"),
        ({"levels": 2.5}, "levels"),
        ({"bounds": ([0, 0], [1, -1])}, "bounds"),
        ({"bounds": ([0, 0], [1, np.inf])}, "bounds"),
        ({"bounds": 3}, "bounds"),
        ({"connectivity": 4}, "connectivity"),
        ({"center_policy": "mode"}, "center_policy"),
        ({"outliers": False}, "outliers"),
        ({"min_cluster_size": -1}, "min_cluster_size"),
        ({"coordinates": "utm"}, "coordinates"),
        ({"coordinates": "lonlat", "ink_radius": 0.1}, "metres"),
        ({"n_threads": 0}, "n_threads"),
    ],
)
def test_a_bad_parameter_is_named_and_the_last_fit_stays(params, cause):
    X, truth = two_blobs()
    model = UALM(0.08, 0.01).fit(X)
    with pytest.raises((ValueError, TypeError), match=cause):
        model.set_params(**({"ink_radius": "auto", "threshold": "auto"} | params)).fit(X)
    assert_array_equal(model.labels_, truth)


@pytest.mark.parametrize(
    "use", [lambda m: m.predict([[0]]), lambda m: m.rules_, lambda m: m.with_threshold(0.1)]
)
def test_an_unfitted_model_says_so(use):
    with pytest.raises(NotFittedError):
        use(UALM())


def test_sweep_equals_separate_fits():
    rng = np.random.default_rng(1)
    X = mixture(rng, 800, 2)
    truth = np.where(X[:, 0] > X[:, 1], "below", "above")
    params = {"levels": 60, "bounds": (-1, 1), "outliers": "mean"}
    table = pd.DataFrame(sweep(X, [0.02, 0.06], np.array([0.3, 0, 0.1]), truth, **params))
    assert table["threshold"].tolist() == [0.3, 0, 0.1] * 2
    for row in table.itertuples():
        model = UALM(row.ink_radius, row.threshold, **params).fit(X)
        assert row.n_clusters == model.n_clusters_
        assert row.noise_share == pytest.approx(np.mean(model.labels_ < 0))
        assert row.unlabelled_share == pytest.approx(np.mean(model.rules_.predict(X) < 0))
        assert row.adjusted_rand == pytest.approx(adjusted_rand_score(truth, model.labels_))
        assert row.ami == pytest.approx(adjusted_mutual_info_score(truth, model.labels_))


@pytest.mark.parametrize(
    ("name", "ink_radius", "threshold", "n_clusters", "ami"),
    [
        ("sipu/spiral", 0.05, 0.07, 3, 1.0),
        ("fcps/chainlink", 0.05, 0.1, 2, 1.0),
        ("sipu/aggregation", 0.06, 0.36, 7, 0.986),
    ],
)
def test_the_papers_results(public_data, name, ink_radius, threshold, n_clusters, ami):
    stem = public_data / "clustering-data-v1" / name
    model = UALM(ink_radius, threshold, levels=128).fit(np.loadtxt(f"{stem}.data.gz"))
    assert model.n_clusters_ == n_clusters
    truth = np.loadtxt(f"{stem}.labels0.gz", dtype=int)
    assert round(adjusted_mutual_info_score(truth, model.labels_), 3) == ami


def test_the_papers_recipes_give_its_values(public_data):
    X = np.loadtxt(public_data / "clustering-data-v1/sipu/aggregation.data.gz")
    model = UALM("plateau", "mean", levels=100).fit(X)
    assert (round(model.ink_radius_, 2), round(model.threshold_, 2)) == (0.07, 0.36)

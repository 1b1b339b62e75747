"""What scikit-learn's users expect, and what all estimators promise alike."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, __version__
from samples import mixture


def checks_with_too_many_columns(estimator):
    if not isinstance(estimator, UALM):
        return {}
    return {"check_sample_weight_equivalence_on_dense_data": "it has 30 columns; the limit is 16"}


@pytest.mark.filterwarnings("ignore:.*rows hold NaN", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.filterwarnings("ignore:n_clusters")  # the checks set it to suit KMeans
@parametrize_with_checks(
    [UALM(), UALM(bandwidth=0.5, min_samples=2), SemiDen(), DBSCAN(), SplitMergeKMeans()],
    expected_failed_checks=checks_with_too_many_columns,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_clusters_are_numbered_by_falling_size_and_boxed(make):
    X = mixture(np.random.default_rng(2), 900, 2) * 20
    model = make().fit(X)
    inside = model.labels_ >= 0
    sizes = np.bincount(model.labels_[inside])
    assert model.n_clusters_ == len(sizes) > 1
    assert_array_equal(model.cluster_sizes_, sorted(sizes, reverse=True))
    assert_array_equal(model.cluster_sizes_, sizes)
    lower, upper = model.cluster_bounds_[model.labels_[inside]].transpose(1, 0, 2)
    assert ((lower <= X[inside]) & (X[inside] <= upper)).all()


def test_rows_predicted_one_at_a_time(make):
    X = mixture(np.random.default_rng(2), 300, 2) * 20
    model = make().fit(X)
    assert_array_equal([model.predict([row])[0] for row in X], model.labels_)


def test_verbose_shows_a_bar_and_quiet_shows_nothing(make, capsys):
    X = mixture(np.random.default_rng(2), 300, 2)
    make().fit(X).predict(X)
    assert capsys.readouterr() == ("", "")
    make(verbose=True).fit(X).predict(X)
    shown = capsys.readouterr().err
    assert ".fit: 100%" in shown
    assert ".predict: 100%" in shown


def test_the_changelog_has_this_version():
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.search(r"^## (\d\S+)", changelog, re.MULTILINE)[1] == __version__

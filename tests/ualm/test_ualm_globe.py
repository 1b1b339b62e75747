import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import haversine_distances

from inkspread import UALM
from reference import ualm as reference

RADIUS = 6371008.8
PLACES = [(180, 10), (-180, -45), (30, 90), (0, -90), (12, 0), (-100, 70)]


def on_sphere(lonlat):
    lon, lat = np.radians(lonlat).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def disc(place, metres, n_rows, seed=0):
    """Points spread evenly within `metres` of a place, as longitude and latitude."""
    rng = np.random.default_rng(seed)
    middle = on_sphere([place])
    tangents = np.linalg.svd(middle)[2][1:]
    angle, reach = rng.uniform(0, 2 * np.pi, n_rows), metres / RADIUS * np.sqrt(rng.random(n_rows))
    x, y, z = (middle + (reach * [np.cos(angle), np.sin(angle)]).T @ tangents).T
    return np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))


def metres_between(first, second):
    return RADIUS * haversine_distances(*np.radians([[first[::-1]], [second[::-1]]])).item()


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("given", [{"bandwidth": 200, "min_samples": 5}, {}])
def test_a_blob_is_one_cluster_anywhere(place, given):
    X = disc(place, 1000, 2000)
    model = UALM(coordinates="lonlat", **given).fit(X)
    assert model.n_clusters_ == 1
    assert np.mean(model.labels_ == 0) > 0.97
    assert metres_between(model.cluster_centers_[0], place) < 1000

    swapped = UALM(coordinates="latlon", **given).fit(X[:, ::-1])
    assert_array_equal(swapped.labels_, model.labels_)
    assert_array_equal(swapped.cluster_centers_[:, ::-1], model.cluster_centers_)


@pytest.mark.parametrize("place", [*PLACES, (135.1, -44.9), (-44, 46), (301, 3)])
def test_the_globe_is_the_plain_method_on_earth_centred_points(place, instruction_set):
    X = disc(place, 1000, 300)
    model = UALM(bandwidth=150, threshold=0.4, coordinates="lonlat").fit(X)
    xyz = on_sphere(X) * RADIUS
    chord = 2 * RADIUS * np.sin(150 / (2 * RADIUS))
    expected, cells_of = reference.endless(xyz, chord, 5, threshold=0.4)
    assert_array_equal(model.labels_, expected.predict(cells_of(xyz)))
    assert_allclose(model.bandwidth_, 150)
    assert model.rules_.names == ["x", "y", "z"]


@pytest.mark.parametrize("place", [(12, 0), (45, 35), (-100, 70)])
def test_min_samples_counts_rows_within_the_radius(place):
    X = disc(place, 2000, 40_000)  # 100 rows within 100 m of each
    shares = [
        np.mean(UALM(bandwidth=100, min_samples=m, coordinates="lonlat").fit_predict(X) >= 0)
        for m in (65, 150)
    ]
    assert shares == pytest.approx([1, 0], abs=0.01)


def test_a_box_across_the_antimeridian_runs_from_west_to_east():
    X = np.vstack([disc((180, 0), 100_000, 3000), disc((0, 0), 100_000, 2000)])
    model = UALM(bandwidth=15_000, min_samples=5, coordinates="lonlat").fit(X)
    expected = [[[179.1, -0.9], [-179.1, 0.9]], [[-0.9, -0.9], [0.9, 0.9]]]
    assert_allclose(model.cluster_bounds_, expected, atol=0.1)


def test_a_latitude_of_139_suggests_the_other_order():
    with pytest.raises(ValueError, match=r"latitude of 139.*latlon"):
        UALM(bandwidth=100, min_samples=2, coordinates="lonlat").fit([[35.7, 139]] * 9)


def test_earthquake_belts_cross_the_antimeridian(public_data):
    X = np.load(public_data / "real/earthquakes.npz")["X"]
    model = UALM(bandwidth=150_000, min_samples=50, coordinates="lonlat").fit(X)
    tonga_fiji = model.predict([[179.8, -23.5], [-178, -20]])
    aleutians = model.predict([[178, 51.5], [-178, 51.5]])
    assert 0 <= tonga_fiji[0] == tonga_fiji[1] != aleutians[0] == aleutians[1] >= 0


@pytest.mark.parametrize(
    "names",
    [
        ["lon", "lat"],
        ["LNG", "LAT"],
        ["pickup_longitude", "pickup_latitude"],
        ["decimalLongitude", "decimalLatitude"],
        ["x", "lat2"],
    ],
)
def test_columns_named_in_the_other_order_raise(names):
    lonlat = pd.DataFrame(disc((12, 40), 1000, 200), columns=names)
    for table, right, wrong in [
        (lonlat, "lonlat", "latlon"),
        (lonlat[names[::-1]], "latlon", "lonlat"),
    ]:
        assert UALM(bandwidth=900, coordinates=right).fit(table).n_clusters_ == 1
        model = UALM(bandwidth=900, coordinates=wrong)
        for call in (model.fit, model.partial_fit):
            for form in (table, pl.DataFrame(table.to_dict("list")), dd.from_pandas(table, 2)):
                with pytest.raises(ValueError, match=f"give coordinates='{right}'"):
                    call(form)


@pytest.mark.parametrize("names", [["plate", "along"], ["lat_lon_0", "lat_lon_1"], [0, 1]])
def test_names_that_tell_no_order_are_taken_as_given(names):
    table = pd.DataFrame(disc((12, 40), 1000, 200), columns=names)
    for order in ("lonlat", "latlon"):
        assert UALM(bandwidth=900, coordinates=order).fit(table).n_clusters_ == 1


def test_a_bandwidth_in_radians_warns_once():
    X, model = disc((12, 40), 1000, 200), UALM(bandwidth=500 / RADIUS, coordinates="lonlat")
    for fit in (model.partial_fit, model.fit):
        with pytest.warns(UserWarning, match="metres.*radians") as caught:
            fit(X).partial_fit(X).predict(X)
        assert [warning.filename for warning in caught] == [__file__]
    model.set_params(bandwidth=0.1).fit(X)

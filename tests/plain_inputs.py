"""Inputs whose clusters nobody would dispute. Each takes a generator and returns X and the truth,
in which -1 is background and -2 may go either way."""

import numpy as np
from scipy.spatial import cKDTree

from samples import gaussians, lattice

CORNERS = 10 * lattice(2)
THREE = [[0, 0], [20, 0], [0, 20]]


def whole(X):
    return X, np.zeros(len(X), int)


def far_apart(rng, count, n_columns, side, gap):
    points = rng.uniform(0, side, (count, n_columns))
    return points[cKDTree(points).query(points, 2)[0][:, 1] > gap]


def in_a_field(rng, centers, width, size, n_field, low, high):
    X, truth = gaussians(centers, width, size, rng)
    field = rng.uniform(low, high, (n_field, X.shape[1]))
    is_rim = np.linalg.norm(X - centers[truth], axis=1) > 1.7 * width
    is_halo = cKDTree(centers).query(field)[0] < 4.5 * width
    return np.r_[X, field], np.r_[np.where(is_rim, -2, truth), np.where(is_halo, -2, -1)]


def blobs_in_a_row(rng):
    return gaussians(np.outer(np.arange(8), [50, 0]), 1, 100, rng)


def fifty_far_from_many(rng):
    return gaussians([[0, 0], [1000, 0]], 1, [20_000, 50], rng)


def a_thousand_far_from_a_million(rng):
    return gaussians([[0, 0], [1000, 0]], 1, [10**6, 1000], rng)


def rare_in_ten_columns(rng):
    return gaussians(np.outer([0, 14], np.eye(1, 10)), 1, [20_000, 50], rng)


def a_column_of_round_off(rng):
    X, truth = gaussians(THREE, 1, 500, rng)
    return np.c_[X, np.where(rng.random(len(X)) < 0.5, 0.3, 0.1 + 0.2)], truth


def a_ring(rng):
    rim = np.exp(2j * np.pi * rng.random(1000))
    return whole(rng.normal(np.c_[rim.real, rim.imag], 0.03))


def an_even_wave(rng):
    x = np.linspace(0, rng.uniform(40, 80), 5000)
    return whole(np.c_[x, np.sin(x)])


def a_line_in_five_columns(rng):
    return whole(np.outer(rng.random(100_000), rng.uniform(0.5, 2, 5)))


def a_skewed_cloud(rng):
    return whole(np.exp(rng.normal(0, 0.7, (1000, 2))))


def a_heavy_tailed_cloud(rng):
    X = rng.normal(size=(10_000, 2)) * np.sqrt(3 / rng.chisquare(3, (10_000, 1)))
    return X, -2 * (np.hypot(*X.T) > 3)


def whole_numbers(rng):
    X, truth = gaussians([[0], [10], [20]], 1, 500, rng)
    return np.round(X), truth


def a_short_list(rng):
    truth = np.repeat(np.arange(4), [5, 8, 5, 4])
    return np.c_[np.take([15, 55, 90, 135], truth) + rng.integers(-3, 4, len(truth))], truth


def mostly_field(rng):
    return in_a_field(rng, CORNERS, 1, 500, 8000, -13, 23)


def spots_in_a_field(rng):
    return in_a_field(rng, far_apart(rng, 2500, 2, 30_000, 200), 20, 30, 75_000, 0, 30_000)


def knots_in_a_field(rng):
    return in_a_field(rng, 10 + far_apart(rng, 20, 3, 80, 6), 0.3, 60, 50_000, 0, 100)


def thousands_of_spots(rng):
    return gaussians(far_apart(rng, 10_000, 2, 60_000, 200), 20, 30, rng)


def a_giant_among_dust(rng):
    dust = rng.normal(size=(100, 5))
    dust *= rng.uniform(4, 8, (100, 1)) / np.linalg.norm(dust, axis=1, keepdims=True)
    sizes = np.r_[4000, rng.integers(20, 60, 100)]
    return gaussians(np.r_[np.zeros((1, 5)), dust], np.r_[0.6, np.full(100, 0.06)], sizes, rng)


def unequal_widths(rng):
    return gaussians(THREE, [1, 0.1, 0.1], 500, rng)


def unequal_sizes(rng):
    return gaussians([[0, 0], [10, 0]], 1, [10_000, 100], rng)


def unequal_cubes(rng):
    X = np.r_[rng.random((1000, 3)), 10 + 0.4 * rng.random((1000, 3))]
    return X, np.repeat([0, 1], 1000)


def stops_on_a_walk(rng):
    stops = np.cumsum(1500 * np.exp(1j * np.cumsum(rng.uniform(-0.8, 0.8, 5))))
    X, truth = gaussians(np.c_[stops.real, stops.imag], 8, [1440, 60, 720, 120, 240], rng)
    walk = (stops[:-1] + np.outer(np.linspace(0.07, 0.93, 92), np.diff(stops))).ravel()
    return np.r_[X, rng.normal(np.c_[walk.real, walk.imag], 5)], np.r_[truth, [-1] * len(walk)]


def bursts_in_time(rng):
    truth = np.repeat(np.arange(30), rng.integers(8, 61, 30))
    pauses = 600 * 144 ** rng.random(len(truth)) * (np.diff(truth, prepend=0) > 0)
    return np.c_[1.7e9 + np.cumsum(pauses + rng.exponential(size=len(truth)))], truth


def repeated_readings(rng):
    X, truth = gaussians(CORNERS, 1, 500, rng)
    return rng.normal(np.tile(X, (5, 1)), 0.01), np.tile(truth, 5)


def discounted_prices(rng):
    truth = np.repeat([0, 1], [2500, 500])
    paid = rng.choice([1, 0.95, 0.9, 0.85], len(truth), p=[0.8, 0.08, 0.08, 0.04])
    return np.c_[np.round(paid * np.take([2, 20], truth), 2)], truth


def scanned_walls(rng):
    azimuth, elevation = np.radians(np.mgrid[-40:40:0.2, -15:16:2]).reshape(2, -1)
    parts = []
    for bearing, distance in [(0, 6), (2.1, 10), (4.2, 14)]:
        sideways, height = (
            distance * np.tan(azimuth),
            distance * np.tan(elevation) / np.cos(azimuth),
        )
        plan = (rng.normal(distance, 0.02, len(height)) + 1j * sideways) * np.exp(1j * bearing)
        parts.append(np.c_[plan.real, plan.imag, height][(abs(sideways) < 3) & (abs(height) < 1.5)])
    return np.vstack(parts), np.repeat([0, 1, 2], [len(part) for part in parts])


def districts(rng):
    return gaussians((30 * np.array(THREE)[:, None] + 1.2 * CORNERS).reshape(-1, 2), 1, 300, rng)


def towns(rng):
    X, truth = districts(rng)
    return X, truth // 4


FLAT = [
    *(blobs_in_a_row, fifty_far_from_many, a_thousand_far_from_a_million, rare_in_ten_columns),
    *(a_column_of_round_off, a_ring, an_even_wave, a_line_in_five_columns, a_skewed_cloud),
    *(a_heavy_tailed_cloud, whole_numbers, a_short_list, mostly_field, spots_in_a_field),
    *(knots_in_a_field, thousands_of_spots, a_giant_among_dust, unequal_widths, unequal_sizes),
    *(unequal_cubes, stops_on_a_walk, districts),
]
# The default may be finer than the truth, which must then be one of the layers.
NESTED = [bursts_in_time, repeated_readings, discounted_prices, scanned_walls, towns]

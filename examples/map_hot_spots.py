"""Find the hot spots among places on a map, and write them as GeoJSON and as a picture.

    python examples/map_hot_spots.py [places.csv] [--metres 150] [--least 60]

The file's header must name the columns lon and lat. Without one, taxi pick-ups are made up.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from inkspread import UALM, plot


def made_up_pick_ups():
    """Six squares, an avenue, the rest of town, and receivers without a fix that report (0, 0)."""
    rng = np.random.default_rng(0)
    squares = [(-2.5, 1.5), (0.5, 2.2), (2.8, 0.8), (-1.2, -0.2), (2.2, -2.2), (-3, -2.4)]
    kilometres = [rng.normal(at, rng.uniform(0.1, 0.22), (6000, 2)) for at in squares]
    kilometres.append(
        np.linspace((-1, -2.5), (1.2, 0.6), 12_000) + rng.normal(0, 0.05, (12_000, 2))
    )
    kilometres.append(rng.uniform((-4.5, -3.5), (4.5, 3.5), (15_000, 2)))
    return np.vstack([(13.4, 52.5) + np.vstack(kilometres) / (67.7, 111.2), np.zeros((40, 2))])


def read_places(path):
    table = np.genfromtxt(path, delimiter=",", names=True, usecols=("lon", "lat"), ndmin=1)
    return np.column_stack([table["lon"], table["lat"]])


def as_geojson(spots):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": center.tolist()},
            "bbox": bounds.ravel().tolist(),
            "properties": {"places": int(size)},
        }
        for size, center, bounds in zip(spots.sizes, spots.centers, spots.bounds, strict=True)
    ]
    return {"type": "FeatureCollection", "features": features}


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("file", nargs="?")
parser.add_argument("--metres", type=float, default=150, help="the radius to count places in")
parser.add_argument("--least", type=float, default=60, help="places in that radius at a hot spot")
arguments = parser.parse_args()

places = read_places(arguments.file) if arguments.file else made_up_pick_ups()
model = UALM(bandwidth=arguments.metres, min_samples=arguments.least, coordinates="lonlat")
in_a_spot = model.fit_predict(places) >= 0
print(f"{model.n_clusters_} hot spots hold {in_a_spot.mean():.0%} of {len(places):,} places.")
print(model.summary())

Path("hot_spots.geojson").write_text(json.dumps(as_geojson(model.summary())))
plot.clusters(places, model).figure.savefig("hot_spots.png", dpi=150)
print("Wrote hot_spots.geojson and hot_spots.png.")

"""Print how well `UALM(bandwidth=eps, min_samples=m)` agrees with the exact DBSCAN."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from bench.datasets import data_folder, real_set, street_frame
from bench.scores import mean_f1
from bench.speed.dbscan import EARTH_RADIUS
from inkspread import DBSCAN, UALM


def cases():
    """Yield name, X, whether X is longitude and latitude, and pairs of eps and min_samples."""
    yield "nyc_taxi", real_set("nyc_taxi")[0], True, [(50, 10), (100, 20), (200, 50)]
    yield "earthquakes", real_set("earthquakes")[0], True, [(50_000, 10), (150_000, 50)]
    yield "smlm_dstorm", real_set("smlm_dstorm")[0], False, [(20, 5), (30, 10)]
    for path in sorted((data_folder() / "field" / "microscopy").glob("*.npz")):
        with np.load(path) as arrays:
            yield path.stem, arrays["X"], False, [(20, 5), (30, 10), (50, 20)]
    yield "lidar_city", real_set("lidar_city")[0], False, [(3, 10)]
    yield "street_scans, one frame", street_frame(), False, [(0.5, 10)]


def both_labels(X, on_globe, eps, min_samples):
    ours = UALM(bandwidth=eps, min_samples=min_samples, coordinates="lonlat" if on_globe else None)
    if not on_globe:
        return ours.fit_predict(X), DBSCAN(eps, min_samples=min_samples).fit_predict(X)
    exact = DBSCAN(eps / EARTH_RADIUS, min_samples=min_samples, metric="haversine")
    return ours.fit_predict(X), exact.fit_predict(np.radians(X[:, ::-1]))


if __name__ == "__main__":
    print("| set | eps | m | DBSCAN's clusters | all noise here | UALM's | ARI | mean F1 |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, X, on_globe, settings in cases():
        for eps, min_samples in settings:
            ours, exact = both_labels(X.astype(float), on_globe, eps, min_samples)
            if n_exact := exact.max() + 1:
                n_lost = n_exact - len(set(exact[ours >= 0]) - {-1})
                print(
                    f"| {name} | {eps:,} | {min_samples} | {n_exact} | {n_lost} | {ours.max() + 1} "
                    f"| {adjusted_rand_score(exact, ours):.2f} | {mean_f1(exact, ours):.2f} |"
                )

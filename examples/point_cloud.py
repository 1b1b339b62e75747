"""Take the ground out of a laser scan, and count and measure the objects that stand on it.

    python examples/point_cloud.py [scan.npy] [--gap 0.5]

The file holds x, y and z in metres, a row per point, with z up and the ground roughly a plane.
Without one, a street is made up.
"""

import argparse

import numpy as np

from inkspread import UALM, plot


def made_up_street():
    """Five cars and four trees on a slope, and stray returns from dust."""
    rng = np.random.default_rng(0)
    parts = [rng.uniform((0, 0, -0.03), (36, 20, 0.03), (120_000, 3))]
    for x in (4, 11, 17.5, 25, 32):
        on_cube = rng.uniform(-1, 1, (8000, 3))
        on_cube /= np.abs(on_cube).max(axis=1, keepdims=True)
        parts.append((x, 5, 0.85) + on_cube * (2.2, 0.9, 0.65))
    for x in (5, 14, 23, 31):
        on_sphere = rng.normal(size=(12_000, 3))
        on_sphere /= np.linalg.norm(on_sphere, axis=1, keepdims=True)
        parts.append((x, 15, 5.5) + on_sphere * rng.uniform(1.8, 2.8))
        parts.append(rng.uniform((x - 0.15, 14.85, 0), (x + 0.15, 15.15, 4), (1500, 3)))
    parts.append(rng.uniform((0, 0, 0), (36, 20, 9), (500, 3)))
    points = np.vstack(parts)
    points[:, 2] += 0.03 * points[:, 0]
    return points


def heights_above_ground(points):
    """Fit a plane, drop what lies well above it, and fit again."""
    terms = np.column_stack([points[:, :2] - points[:, :2].mean(axis=0), np.ones(len(points))])
    is_ground = np.ones(len(points), bool)
    for _ in range(8):
        plane = np.linalg.lstsq(terms[is_ground], points[is_ground, 2], rcond=None)[0]
        heights = points[:, 2] - terms @ plane
        is_ground = heights <= heights[is_ground].std()
    return heights


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("file", nargs="?")
parser.add_argument("--gap", type=float, default=0.5, help="empty metres that always part objects")
arguments = parser.parse_args()

points = np.load(arguments.file).astype(float) if arguments.file else made_up_street()
is_measured = np.isfinite(points).all(axis=1)
is_raised = np.zeros(len(points), bool)
is_raised[is_measured] = heights_above_ground(points[is_measured]) > 0.25
# No cluster crosses an empty gap of over 1.5 bandwidths.
model = UALM(bandwidth=arguments.gap / 1.5, min_samples=10, min_cluster_size=100)
model.fit(points[is_raised])

print(f"{model.n_clusters_} objects among {len(points):,} points.")
for size, (low, high) in zip(model.cluster_sizes_[:20], model.cluster_bounds_, strict=False):
    extent = " x ".join(f"{metres:.1f}" for metres in high - low)
    print(f"{size:8,} points, {extent} m, from x = {low[0]:.1f}, y = {low[1]:.1f}")

labels = np.full(len(points), -1)
labels[is_raised] = model.labels_
np.save("objects.npy", labels)
plot.clusters(points, labels).figure.savefig("objects.png", dpi=150)
print("Wrote objects.npy, a label for each point, and objects.png.")

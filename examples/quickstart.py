"""Make three shapes and some noise, cluster them, and describe what was found."""

import numpy as np

from inkspread import UALM

rng = np.random.default_rng(0)
angles = rng.uniform(0, 2 * np.pi, 50_000)
ring = 4 * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.2, (50_000, 2))
core = rng.normal(0, 0.6, (30_000, 2))
blob = rng.normal((9, 3), 0.4, (15_000, 2))
noise = rng.uniform((-6, -6), (12, 6), (5_000, 2))
X = np.vstack([ring, core, blob, noise])

model = UALM().fit(X)

print(f"{len(X):,} rows: {model.n_clusters_} clusters, {np.mean(model.labels_ < 0):.1%} noise")
for label, (size, (x, y)) in enumerate(
    zip(model.cluster_sizes_, model.cluster_centers_, strict=True)
):
    print(f"cluster {label}: {size:,} rows, centre ({x:.2f}, {y:.2f})")
print(f"\nThe largest of {len(model.rules_):,} rules:")
print(model.rules_.to_text(digits=3, per_cluster=2))
print("\nNew points (0, 4), (9, 3) and (11, -5):", model.predict([[0, 4], [9, 3], [11, -5]]))

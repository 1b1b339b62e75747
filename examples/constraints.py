"""Sort animal sightings into territories, with the help of a few tagged animals.

    python examples/constraints.py

Density cannot tell that one herd grazes on both banks of a river, or that a busy trail joins the
ranges of two different herds. One pair of sightings settles each.
"""

import matplotlib.pyplot as plt
import numpy as np

from inkspread import SemiDen, metrics, plot


def made_up_sightings():
    """Places in kilometres, and the herd of each."""
    rng = np.random.default_rng(0)

    def patch(center, radius, n_sightings):
        turns = np.exp(2j * np.pi * rng.random(n_sightings))
        offsets = radius * np.sqrt(rng.random(n_sightings)) * turns
        return center + np.column_stack([offsets.real, offsets.imag])

    trail = rng.uniform((3.8, 1.2), (6.2, 2.8), (290, 2))
    herds = [
        np.vstack([patch((1.5, 7.5), 1.8, 200), patch((7, 8), 1.8, 200)]),
        np.vstack([patch((2.5, 2), 1.5, 500), trail[trail[:, 0] < 5]]),
        np.vstack([patch((7.5, 2), 1.5, 500), trail[trail[:, 0] >= 5]]),
    ]
    return np.vstack(herds), np.repeat([0, 1, 2], [len(herd) for herd in herds])


X, herd = made_up_sightings()


def sighting_near(*place):
    return int(np.linalg.norm(X - place, axis=1).argmin())


known = {
    # One tagged animal was seen on both banks.
    "must_link": [(sighting_near(1.5, 7.5), sighting_near(7, 8))],
    # These two wore the tags of different herds.
    "cannot_link": [(sighting_near(2.5, 2), sighting_near(7.5, 2))],
}

figure, axes = plt.subplots(1, 2, figsize=(10, 5.4), layout="compressed")
for ax, title, pairs in zip(axes, ["Density alone", "With two pairs"], [{}, known], strict=True):
    model = SemiDen().fit(X, **pairs)
    match = metrics.f_measure(herd, model.labels_)
    print(f"{title}: {model.n_clusters_} territories, F-measure {match:.2f} against the herds.")
    plot.constraints(X, model, **pairs, ax=ax).set(title=title, xlabel="km", ylabel="km")
figure.savefig("territories.png", dpi=150)
print("Wrote territories.png.")

"""Watch a stream of sensor readings for unfamiliar ones, without keeping any of them.

    python examples/stream.py

The model learns a machine's usual states hour by hour. Each hour's readings are first checked
against what came before. The model is then saved, so a restart loses nothing.
"""

import numpy as np

import inkspread
from inkspread import UALM, plot


def made_up_hours():
    """Temperature in degrees and vibration in mm/s. A bearing starts to fail in hour 9."""
    rng = np.random.default_rng(0)
    idle, working, flat_out, failing = (35, 1), (60, 3), (78, 4.5), (66, 7.5)
    for hour in range(12):
        shares = [0.3, 0.5, 0.2, 0] if hour < 9 else [0.3, 0.4, 0.2, 0.1]
        states = rng.choice([idle, working, flat_out, failing], 100_000, p=shares)
        yield hour, rng.normal(states, (2, 0.25))


# A radius in each column's own units fixes the grid, which a stream needs.
model = UALM(bandwidth=(1.5, 0.2), min_samples=100)
for hour, readings in made_up_hours():
    if hour > 0:
        unfamiliar = readings[model.predict(readings) < 0]
        if len(unfamiliar) > 0.01 * len(readings):
            degrees, speed = np.median(unfamiliar, axis=0)
            print(
                f"Hour {hour}: {len(unfamiliar) / len(readings):.0%} of readings are unfamiliar, "
                f"around {degrees:.0f} degrees and {speed:.1f} mm/s."
            )
    model.partial_fit(readings)
    inkspread.save(model, "machine.npz")

model = inkspread.load("machine.npz")
print(f"{model.n_clusters_} states after 12 hours.")
print(model.summary())
ax = plot.ink(model)
ax.set(xlabel="temperature (°C)", ylabel="vibration (mm/s)")
ax.figure.savefig("states.png", dpi=150)
print("Wrote machine.npz and states.png.")

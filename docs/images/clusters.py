"""Draw the README's picture, clusters.png, in the current folder."""

import io

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

from inkspread import UALM, plot


def shapes_in_noise(n_rows):
    rng = np.random.default_rng(0)

    def curve(share, width, path):
        x, y = path(rng.random(int(share * n_rows)))
        return np.column_stack([x, y]) + rng.normal(0, width, (len(x), 2))

    def arc(x, y, radius, start, end):
        def path(along):
            place = radius * np.exp(2j * np.pi * (start + (end - start) * along))
            return x + place.real, y + place.imag

        return path

    def wave(along):
        """Even along its length; steps that are even in x would make each crest a peak."""
        x = np.linspace(0, 5.4, 500)
        y = 0.7 * np.sin(2 * x)
        length = np.cumsum(np.hypot(np.gradient(x), np.gradient(y)))
        return (np.interp(along * length[-1], length, values) for values in (x + 0.8, y + 1.7))

    return np.vstack(
        [
            curve(0.22, 0.12, arc(2.4, 5.4, 1.7, 0, 1)),
            curve(0.07, 0.27, arc(2.4, 5.4, 0, 0, 1)),
            curve(0.13, 0.12, arc(6.6, 5.5, 1.4, 0, 0.5)),
            curve(0.13, 0.12, arc(8.0, 5.9, 1.4, 0.5, 1)),
            curve(0.17, 0.12, wave),
            curve(0.16, 0.45, arc(8.4, 1.9, 0, 0, 1)),
            curve(0.02, 0.12, arc(5.3, 3.7, 0, 0, 1)),
            rng.uniform((0, 0), (10.3, 7.8), (n_rows // 10, 2)),
        ]
    )


if __name__ == "__main__":
    X = shapes_in_noise(100_000)
    model = UALM().fit(X)

    figure, axes = plt.subplots(1, 2, figsize=(9, 3.75), layout="compressed")
    plot.ink(model, ax=axes[0], colorbar=False, centers=False).set_title("The ink of 100,000 rows")
    plot.clusters(X, model, ax=axes[1], centers=False).set_title("UALM().fit_predict(X)")
    for ax in axes:
        ax.set(xlim=(0, 10.3), ylim=(0, 7.8), xticks=[], yticks=[], xlabel="", ylabel="")
    figure.savefig(full_color := io.BytesIO(), dpi=110)
    # Few colours keep the file small.
    Image.open(full_color).convert("RGB").quantize(255, kmeans=2).save("clusters.png")
    print(f"{model.n_clusters_} clusters")

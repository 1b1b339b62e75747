"""Usage: python -m bench.scorers PATH/libinkspread_core.a [SETS_PER_FAMILY [ROUNDS]]

Each round clusters generated sets with the present weights, finds what reversing single verdicts
would gain, and fits new weights to all the reversals so far. The noise scorer is then fitted
to the true kind of each place's rows. No public set is used.
"""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from bench.quality.generated import FAMILIES, generated_set

ROOT = Path(__file__).parents[2]
# The quality benchmark uses the seeds below this.
FIRST_SEED = 1000
VERDICTS, REVERSALS, PLACES = 40, 8, 300
DECAY = 1.5e-4
# These are slow to replay.
THINNING = {"huge": 5, "large": 4, "swarm": 4, "clumps": 3, "wide_blobs": 2, "uneven": 2}
# Splitting one plain blob is the worst of faults; whether lumps are clusters is a matter of taste.
STAKES = {
    "huge": 4,
    "single": 3,
    "many_blobs": 2.5,
    "swarm": 5,
    "clumps": 4,
    "large": 2,
    "wide_blobs": 2,
}


def pointer(array):
    return array.ctypes.data_as(ctypes.c_void_p)


def build_trials(core, folder):
    library = Path(folder) / "trials.so"
    source = Path(__file__).with_name("trials.cpp")
    flags = ["-O2", "-std=c++17", "-shared", "-fPIC", "-pthread", f"-I{ROOT / 'cpp'}"]
    subprocess.run(["c++", *flags, source, core, "-o", library], check=True)
    return ctypes.CDLL(library)


def reversals(trials, X, truth):
    """Rows of evidence, each ending in what upholding that border gains, and the set's merit."""
    rows = np.empty((VERDICTS, trials.n_border_measures() + 1), np.float32)
    merit = ctypes.c_double()
    X, truth = np.ascontiguousarray(X, float), truth.astype(np.int32)
    count = trials.try_reversals(
        pointer(X),
        *X.shape,
        pointer(truth),
        VERDICTS,
        REVERSALS,
        pointer(rows),
        ctypes.byref(merit),
    )
    return rows[:count][np.abs(rows[:count, -1]) > 1e-4], merit.value


def noise_examples(trials, family, X, truth):
    """Rows of evidence, each ending in what calling that place noise gains."""
    rows = np.empty((PLACES, trials.n_noise_measures() + 2), np.float32)
    X, truth = np.ascontiguousarray(X, float), truth.astype(np.int32)
    rows = rows[: trials.sample_places(pointer(X), *X.shape, pointer(truth), PLACES, pointer(rows))]
    n_noise = np.count_nonzero(truth < 0)
    n_clustered = len(X) - n_noise
    worth = np.clip(0.25 * n_clustered / max(n_noise, 1), 1.5, 4)
    # Gaussian tails look much like noise, and sharp edges do not.
    worth *= 0.5 if family.__name__.endswith("blobs") else 1.7
    return np.c_[rows[:, :-2], (worth * rows[:, -1] - rows[:, -2]) / n_clustered]


def fit_weights(rows, n_units, power, decay=DECAY, steps=40_000):
    """Logistic regression through one hidden layer, by Adam. Laid out as a Scorer."""
    rng = np.random.default_rng(0)
    evidence, sign, stakes = rows[:, :-1], np.sign(rows[:, -1]), np.abs(rows[:, -1]) ** power
    mean, scale = evidence.mean(axis=0), evidence.std(axis=0)
    inputs = np.c_[(evidence - mean) / scale, np.ones(len(rows))].astype(np.float32)
    batches = rng.choice(len(rows), (steps, 256), p=stakes / stakes.sum())
    weights = rng.normal(0, 0.2, n_units * (inputs.shape[1] + 1) + 1)
    hidden, votes = weights[: -n_units - 1].reshape(n_units, -1), weights[-n_units - 1 : -1]
    momentum, variance = np.zeros((2, len(weights)))
    for step, batch in enumerate(batches):
        active = np.maximum(inputs[batch] @ hidden.T, 0)
        margin = np.clip(sign[batch] * (active @ votes + weights[-1]), -30, 30)
        error = -sign[batch] / (1 + np.exp(margin)) / len(batch)
        of_hidden = ((active > 0) * error[:, None] * votes).T @ inputs[batch]
        gradient = np.r_[of_hidden.ravel(), error @ active, error.sum()] + decay * weights
        momentum += 0.1 * (gradient - momentum)
        variance += max(0.002, 1 / (step + 1)) * (gradient**2 - variance)
        weights -= 0.01 * (1 - step / steps) * momentum / (np.sqrt(variance) + 1e-8)
    factors = hidden[:, :-1] / scale
    offsets = hidden[:, -1] - factors @ mean
    return np.r_[factors.T.ravel(), offsets, votes, weights[-1]].astype(np.float32)


def write_weights(name, weights, n_units):
    def braced(values):
        lines = [", ".join(f"{value:.3f}F" for value in line) for line in values.reshape(-1, 8)]
        return "{" + ",\n ".join(lines) + "},\n"

    *factors, offsets, votes = map(braced, weights[:-1].reshape(-1, n_units))
    (ROOT / f"cpp/ualm/auto/{name}_scorer.inc").write_text(
        "// Written by `python -m bench.scorers`: factors by measure, offsets, votes and offset.\n"
        f"{{{{\n{''.join(factors)}}}}},\n{offsets}{votes}{weights[-1]:.3f}F\n"
    )


def play_round(trials, seeds):
    rows, report = [], []
    for family in FAMILIES:
        thinning, stakes = THINNING.get(family.__name__, 1), STAKES.get(family.__name__, 1)
        found, merits = zip(
            *(reversals(trials, *generated_set(family, seed)) for seed in seeds[::thinning]),
            strict=True,
        )
        rows.append(np.vstack(found))
        rows[-1][:, -1] *= stakes
        report.append(f"{family.__name__} {np.mean(merits):.3f}")
    print(", ".join(report), flush=True)
    return np.vstack(rows)


def sample_noise(trials, seeds):
    sets = (
        (family, generated_set(family, seed))
        for family in FAMILIES
        for seed in seeds[:: THINNING.get(family.__name__, 1)]
    )
    return np.vstack([noise_examples(trials, family, *rows) for family, rows in sets])


def main(core, per_family=110, n_rounds=7):
    with tempfile.TemporaryDirectory() as folder:
        trials = build_trials(core, folder)
    n_units, rows = trials.n_units(), []
    for start in range(FIRST_SEED, FIRST_SEED + per_family * n_rounds, per_family):
        rows.append(play_round(trials, range(start, start + per_family)))
        # Below a power of 1, the many small stakes of sets with many clusters count for more.
        weights = fit_weights(np.vstack(rows), n_units, power=0.85)
        trials.set_border_scorer(pointer(weights))
    write_weights("border", weights, n_units)
    examples = sample_noise(trials, range(FIRST_SEED, FIRST_SEED + per_family))
    write_weights("noise", fit_weights(examples, n_units, power=1), n_units)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))

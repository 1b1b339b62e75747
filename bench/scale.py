"""Memory and throughput on inputs that are large, wide, streamed or spread over Dask workers."""

import pickle
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from bench.datasets import blobs
from bench.scores import score
from bench.timing import best_time, in_own_process
from inkspread import UALM

# Two pairs of the nine blobs overlap, and joining both scores 0.79.
LEAST_SCORE = 0.75
GIVEN = {"bandwidth": 0.005, "min_samples": 2000}
PAPER = {"ink_radius": 0.024, "threshold": 0.05, "levels": 256}


def peak_megabytes():
    """On Linux. Unlike getrusage's, this figure starts afresh in a new process."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def jittered_chunks(n_chunks, dtype):
    """Chunks of 10^6 rows of blobs, each shifted a little."""
    X, _ = blobs(10**6, 2)
    rng = np.random.default_rng(0)
    for _ in range(n_chunks):
        yield (X + rng.normal(0, 0.001, 2)).astype(dtype, copy=False)


def last_chunk_score(labels):
    return score(blobs(10**6, 2)[1], labels[-(10**6) :])


def in_memory(params):
    X = np.empty((10**8, 2), np.float32)
    for rows, chunk in zip(np.split(X, 100), jittered_chunks(100, np.float32), strict=True):
        rows[:] = chunk
    before, start = peak_megabytes(), time.perf_counter()
    labels = UALM(**params).fit_predict(X)
    seconds, extra = time.perf_counter() - start, peak_megabytes() - before - labels.nbytes / 1e6
    quality = last_chunk_score(labels)
    assert quality > LEAST_SCORE, quality
    return f"{seconds:.2f} s, {max(extra, 0):.0f} MB above input and labels, score {quality:.2f}"


def six_columns():
    X, truth = blobs(10**5, 6)
    seconds, model = best_time(lambda: UALM(0.04, 0.02, levels=50).fit(X))
    assert model.n_clusters_ == 9
    assert score(truth, model.labels_) > 0.99
    return f"{seconds * 1e3:.0f} ms, 9 clusters, {peak_megabytes():.0f} MB in the whole process"


def whole_rate(params):
    X = np.vstack([*jittered_chunks(100, np.float64)])
    return len(X) / best_time(lambda: UALM(**params).fit(X))[0]


def stream(params, rate_in_memory):
    model, seconds = UALM(**params), 0
    for chunk in jittered_chunks(1000, np.float64):
        start = time.perf_counter()
        model.partial_fit(chunk)
        seconds += time.perf_counter() - start
    start = time.perf_counter()
    labels = model.labels_
    rate = 1e9 / (seconds + time.perf_counter() - start)
    assert last_chunk_score(labels) > LEAST_SCORE
    return (
        f"{rate / 1e6:.0f} million rows/s, {rate / rate_in_memory:.0%} of one fit's "
        f"{rate_in_memory / 1e6:.0f} million; {peak_megabytes():.0f} MB in the whole process"
    )


def mapped_file():
    """A 3.2 GB file under a 2.3 GB cap on the memory that the process may allocate."""
    with tempfile.TemporaryFile() as file:
        for chunk in jittered_chunks(200, np.float64):
            chunk.tofile(file)
        resource.setrlimit(resource.RLIMIT_DATA, (2_300_000_000,) * 2)
        X = np.memmap(file, np.float64, "r", shape=(2 * 10**8, 2))
        start = time.perf_counter()
        labels = UALM().fit_predict(X)
        seconds = time.perf_counter() - start
    assert last_chunk_score(labels) > LEAST_SCORE
    return f"{seconds:.1f} s, from the page cache"


def dask_block(params, n_rows):
    """What a worker sends for one block: the pickle of each pass's summary."""
    from inkspread._runtime import runtime
    from inkspread._ualm.fitting import fit_table
    from inkspread._ualm.settings import check_settings

    X, sizes = blobs(n_rows, 2)[0], []

    class MeteredBlock:
        def reduce(self, summarize, _combine, run):
            summary = summarize(X, None, run)
            sizes.append(len(pickle.dumps(summary)))
            return summary

        def map(self, _per_row, _dtype, _run):
            return np.empty(0, np.int32), 0

    with runtime(1, False, "") as run:
        settings = check_settings(UALM(**params).get_params(), 2)
        seconds, _ = best_time(lambda: (sizes.clear(), fit_table(MeteredBlock(), settings, run)))
    return (
        f"{' + '.join(f'{size:,}' for size in sizes)} bytes for {X.nbytes:,} of rows; "
        f"{n_rows / seconds / 1e6:.0f} million rows/s on one thread"
    )


def main():
    def report(name, measure, *arguments):
        print(f"| {name} | {in_own_process(lambda: measure(*arguments))} |", flush=True)

    print("| work | result |\n|---|---|")
    settings = {"the paper's parameters": PAPER, "bandwidth": GIVEN, "defaults": {}}
    for name, params in settings.items():
        report(f"10^8 x 2 float32, {name}", in_memory, params)
    report("blobs(10^5, 6), 50 levels", six_columns)
    for name, params in {
        "bounds": PAPER | {"bounds": (0, 1)},
        "bandwidth": GIVEN | {"min_samples": 200_000},
    }.items():
        rate = in_own_process(lambda params=params: whole_rate(params))
        report(f"10^9 rows in chunks of 10^6, {name}", stream, params, rate)
    report("2 x 10^8 mapped rows under a 2.3 GB cap, defaults", mapped_file)
    for n_rows in (10**6, 10**7):
        for name, params in settings.items():
            report(f"one Dask block of {n_rows:,} rows, {name}", dask_block, params, n_rows)


if __name__ == "__main__":
    main()

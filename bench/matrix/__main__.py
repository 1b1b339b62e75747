"""Time every public call over sizes, shapes and forms, and report the worst case of each.

Each time is taken in a forked process, so this needs Linux or macOS. A peer is stopped once it has
taken twice as long as inkspread, and its ratio is then a lower bound.
"""

import os

from bench.timing import THREAD_SETTINGS, THREADS

# Before the libraries load. Numba's own thread pool is the one that survives a fork.
os.environ.update(dict.fromkeys(THREAD_SETTINGS, str(THREADS)), NUMBA_THREADING_LAYER="workqueue")

import argparse
import math
import multiprocessing
import sys
import time
import warnings
from collections import defaultdict
from dataclasses import replace
from itertools import product

from bench.matrix.calls import CALLS, hdbscan
from bench.matrix.inputs import FORMS, REAL_SETS, SHAPES, Case, Input

PATIENCE = 120
QUADRATIC_ROWS = 10**5


def timed(prepare, data, patience):
    """The best seconds of a few runs, and whether even one finished within `patience`."""
    ours, theirs = multiprocessing.Pipe()

    def measure():
        call = prepare(data)
        theirs.send("prepared")
        for _ in range(20):
            start = time.perf_counter()
            call()
            theirs.send(time.perf_counter() - start)

    process = multiprocessing.get_context("fork").Process(target=measure)
    process.start()
    theirs.close()
    times = []
    try:
        if ours.poll(PATIENCE) and ours.recv():
            while wants_another_run(times) and ours.poll(patience):
                times.append(ours.recv())
    finally:
        process.kill()
        process.join()
    return min(times, default=patience), bool(times)


def wants_another_run(times):
    return len(times) < 20 and sum(times) < (0.01 if len(times) > 1 else 0.3)


def cases(arguments):
    """Rows are varied in 2 columns; columns and forms at the middle sizes."""
    sizes = [10**power for power in arguments.powers]
    for shape, n_columns, n_rows in product(arguments.shapes, arguments.columns, sizes):
        if n_columns == 2 or n_rows in (10**2, 10**4, 10**5) or arguments.every_size:
            yield Case(shape, n_rows, n_columns)
    for form, n_rows in product(arguments.forms, sizes):
        if n_rows in (10**2, 10**6):
            yield Case("sorted rows", n_rows, 3, form)
    yield from map(Case, arguments.real)


def measure_all(arguments):
    times, ratios = ({name: {} for name in CALLS} for _ in range(2))
    for case in cases(arguments):
        data = Input(case)
        _ = data.eps
        for name, call in CALLS.items():
            too_slow = call.quadratic and len(data.plain) > QUADRATIC_ROWS
            unfit = too_slow or (call.planar and data.plain.shape[1] != 2)
            if unfit or not any(part in name for part in arguments.calls):
                continue
            # Prepared here, so that calls share fitted models. Peers' thread pools must not be.
            ready = call.ours(data)
            seconds, finished = timed(lambda _, ready=ready: ready, data, PATIENCE)
            times[name][case] = seconds if finished else math.inf
            against = ""
            if call.peer and finished:
                peer_seconds, peer_finished = timed(call.peer, data, max(2 * seconds, 0.05))
                ratio = peer_seconds / seconds
                against = f"{'' if peer_finished else 'over '}{ratio:.2f}x"
                ratios[name][case] = ratio, against
            print(f"{name}, {case}: {seconds * 1e3:,.2f} ms {against}", file=sys.stderr, flush=True)
    return times, ratios


def growths(times):
    """By case, how much longer it takes than a tenth of its rows does."""
    for case, seconds in times.items():
        for steps in (1, 2):
            smaller = replace(case, n_rows=case.n_rows // 10**steps)
            if case.n_rows and smaller in times:
                yield (seconds / times[smaller]) ** (1 / steps), str(case)
                break


def report(times, ratios):
    print("| call | cases | slowest case | worst growth per 10x rows | peer | least ratio |")
    print("|---|--:|---|---|---|---|")
    losses = []
    for name, call in CALLS.items():
        if not times[name]:
            continue
        slowest = max(times[name], key=times[name].get)
        growth = "{:.1f}x, {}".format(*max(growths(times[name]), default=(math.nan, "")))
        closest = min(ratios[name], key=ratios[name].get, default=None)
        least = f"{ratios[name][closest][1]}, {closest}" if closest else ""
        print(
            f"| `{name}` | {len(times[name])} | {times[name][slowest] * 1e3:,.1f} ms, {slowest} "
            f"| {growth} | {call.peer_name} | {least} |"
        )
        slower = defaultdict(list)
        for case, (ratio, _) in ratios[name].items():
            if ratio < 1:
                slower["100 rows" if case.n_rows == 100 else str(case)].append(ratio)
        if slower:
            listed = "; ".join(
                f"{where} ({len(found)} cases, down to {min(found):.2f}x)"
                if len(found) > 1
                else f"{where} ({found[0]:.2f}x)"
                for where, found in slower.items()
            )
            losses.append(f"- `{name}` is slower than {call.peer_name} on: {listed}.")
        steep = [f"{case} ({factor:.0f}x)" for factor, case in growths(times[name]) if factor > 15]
        if steep and not call.quadratic:
            losses.append(f"- `{name}` grows by over 15x into: {'; '.join(steep)}.")
    print("\nLosses:\n", *losses or ["none"], sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="*", default=[""], help="parts of the calls' names")
    parser.add_argument("--powers", nargs="*", type=int, default=[2, 4, 5, 6, 7])
    parser.add_argument("--columns", nargs="*", type=int, default=[1, 2, 3, 5, 8])
    parser.add_argument("--shapes", nargs="*", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--forms", nargs="*", default=list(FORMS), choices=FORMS)
    parser.add_argument("--real", nargs="*", default=REAL_SETS, choices=REAL_SETS)
    parser.add_argument("--every-size", action="store_true", help="all sizes in all columns")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if any(
        call.peer is hdbscan and any(part in name for part in arguments.calls)
        for name, call in CALLS.items()
    ):
        hdbscan(Input(Case("uniform", 1000, 2)))()  # compiles it once for all forks
    report(*measure_all(arguments))

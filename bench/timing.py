"""Side-by-side timing: each contender in a process of its own, warmed up, best of several runs."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import cloudpickle

THREADS = 2
THREAD_SETTINGS = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "PARLAY_NUM_THREADS")


@dataclass
class Race:
    """`ours` and `peer` take the tuple that `load` returns, unpacked. They import what they need.

    `check(data, our_result, peer_result)` asserts that what was timed is right, and describes it.
    """

    name: str
    load: Callable
    ours: Callable
    peer_name: str
    peer: Callable
    check: Callable
    target: float | None = None


def best_time(call, budget=1.5):
    """The least seconds that call() takes after a warm-up, and its result."""
    call()
    times = []
    while not times or (sum(times) < budget and len(times) < 500):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def _call_pickled(payload):
    return cloudpickle.loads(payload)()


def in_own_process(call):
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, str(THREADS)))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call_pickled, cloudpickle.dumps(call)).result()


def time_alone(load, contender):
    def measure():
        data = load()
        return best_time(lambda: contender(*data))

    return in_own_process(measure)


def print_races(races):
    print("| work | inkspread | peer | peer's time | ratio | target | result |")
    print("|---|--:|---|--:|--:|--:|---|")
    for race in races:
        our_time, ours = time_alone(race.load, race.ours)
        peer_time, theirs = time_alone(race.load, race.peer)
        ratio = peer_time / our_time
        target = f"{race.target:g}x{' MISSED' * (ratio < race.target)}" if race.target else ""
        print(
            f"| {race.name} | {our_time * 1e3:,.2f} ms | {race.peer_name} "
            f"| {peer_time * 1e3:,.2f} ms | {ratio:.1f}x | {target} "
            f"| {race.check(race.load(), ours, theirs)} |",
            flush=True,
        )

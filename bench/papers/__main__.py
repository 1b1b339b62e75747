"""Repeat the papers' experiments: print their tables and draw their figures."""

import argparse
import importlib
import os
from pathlib import Path

from bench.timing import THREAD_SETTINGS, THREADS

PAPERS = ["ualm", "semiden", "split_merge"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*", default=PAPERS, help=f"any of {', '.join(PAPERS)}")
    parser.add_argument("--figures", type=Path, default=Path("figures"), help="folder to draw in")
    arguments = parser.parse_args()
    if unknown := set(arguments.papers) - set(PAPERS):
        parser.error(f"choose from {', '.join(PAPERS)}, not {', '.join(unknown)}")

    # The libraries read these as they load.
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, str(THREADS)), MPLBACKEND="agg")
    arguments.figures.mkdir(parents=True, exist_ok=True)
    for paper in arguments.papers:
        print(f"\n# {paper}\n", flush=True)
        importlib.import_module(f"bench.papers.{paper}").run(arguments.figures)
    print(f"\nThe figures are in {arguments.figures}.")

"""Print the table of speed ratios against the peers."""

import argparse
import importlib
import pkgutil

from bench import speed
from bench.timing import print_races

if __name__ == "__main__":
    areas = [area.name for area in pkgutil.iter_modules(speed.__path__) if area.name != "__main__"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=areas, help=f"any of {', '.join(areas)}")
    parser.add_argument("--match", default="", help="run only the races with this in their name")
    arguments = parser.parse_args()
    print_races(
        race
        for area in arguments.areas
        for race in importlib.import_module(f"bench.speed.{area}").races()
        if arguments.match in race.name
    )

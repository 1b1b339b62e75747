"""Everything that the manual shows is run: examples, pages' snippets and docstrings."""

import doctest
import importlib
import json
import pkgutil
import re
import runpy
import sys
import textwrap
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import inkspread

ROOT = Path(__file__).parents[2]
SCRIPTS = sorted([*ROOT.glob("examples/*.py"), *ROOT.glob("docs/images/*.py")])
SNIPPET = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

# What a script must find in the data that it makes up.
FINDINGS = {
    "clusters.py": r"^7 clusters",
    "constraints.py": r"With two pairs: 3 territories, F-measure (0\.9|1\.0)",
    "map_hot_spots.py": r"^7 hot spots",
    "point_cloud.py": r"^9 objects",
    "stream.py": r"^Hour 9: 10% .* 66 degrees and 7.5 mm/s.\n4 states",
}


def name_of(path):
    return path.relative_to(ROOT).as_posix()


def docstrings_with_examples():
    found = pkgutil.walk_packages(inkspread.__path__, "inkspread.")
    modules = [inkspread, *(importlib.import_module(module.name) for module in found)]
    finder = doctest.DocTestFinder()
    return [test for module in modules for test in finder.find(module) if test.examples]


@pytest.fixture(autouse=True)
def _in_an_empty_folder_without_a_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    yield
    plt.close("all")


@pytest.fixture
def run_script(monkeypatch, capsys):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [str(script), *arguments])
        runpy.run_path(str(script), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("script", SCRIPTS, ids=name_of)
def test_script(script, run_script):
    assert re.search(FINDINGS.get(script.name, r"\S"), run_script(script))


def test_the_shapes_in_the_readme_stay_whole_at_a_million_rows():
    X = runpy.run_path(str(ROOT / "docs/images/clusters.py"))["shapes_in_noise"](1_000_000)
    assert inkspread.UALM().fit(X).n_clusters_ == 7


def test_the_map_example_reads_a_file(run_script):
    places = np.random.default_rng(0).normal((48.85, 2.35), 0.0003, (300, 2))
    lines = [f"trip {row},{lat},{lon}" for row, (lat, lon) in enumerate(places)]
    Path("places.csv").write_text("\n".join(["name,lat,lon", *lines]))
    run_script(ROOT / "examples/map_hot_spots.py", "places.csv")
    (spot,) = json.loads(Path("hot_spots.geojson").read_text())["features"]
    assert spot["geometry"]["coordinates"] == pytest.approx([2.35, 48.85], abs=0.001)


def test_the_point_cloud_example_reads_a_file(run_script):
    rng = np.random.default_rng(0)
    floor, box = rng.random((5000, 3)) * (9, 9, 0.01), rng.random((500, 3)) + np.array([4, 4, 1])
    np.save("scan.npy", np.vstack([floor, box, [[np.nan] * 3]]))
    run_script(ROOT / "examples/point_cloud.py", "scan.npy")
    assert np.load("objects.npy").tolist() == [-1] * 5000 + [0] * 500 + [-1]


def test_the_point_cloud_example_parts_objects_at_the_given_gap(run_script):
    rng = np.random.default_rng(0)
    boxes = [rng.random((1000, 3)) + np.array([1.51 * place, 4, 1]) for place in range(5)]
    np.save("scan.npy", np.vstack([rng.random((50_000, 3)) * (9, 9, 0.01), *boxes]))
    found = run_script(ROOT / "examples/point_cloud.py", "scan.npy", "--gap", "0.5")
    assert found.startswith("5 objects")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=name_of
)
def test_snippets_run_from_top_to_bottom(page):
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    snippets = list(SNIPPET.finditer(text))
    assert len(snippets) == text.count("```python")
    for snippet in snippets:
        # Blank lines in front make a traceback give the page's own line numbers.
        source = "\n" * text.count("\n", 0, snippet.start(2)) + textwrap.dedent(snippet[2])
        exec(compile(source, str(page), "exec"), names)


@pytest.mark.parametrize("docstring", docstrings_with_examples(), ids=lambda test: test.name)
def test_docstring(docstring):
    assert doctest.DocTestRunner(verbose=False).run(docstring).failed == 0

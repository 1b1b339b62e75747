import re
from pathlib import Path

CORE = Path(__file__).parents[1] / "cpp"


def test_includes_point_one_way():
    files = list(CORE.rglob("*.[ch]pp"))
    assert files
    for path in files:
        folder = path.relative_to(CORE).parts[0]
        if folder != "bindings":
            text = path.read_text(encoding="utf-8")
            floors = ["base", "neighbors", "density"]
            allowed = {*floors[: floors.index(folder) if folder in floors else None], folder}
            assert set(re.findall(r'#include "(\w+)/', text)) <= allowed, path
            assert not re.search(r"#include <(pybind11|Python)", text), path

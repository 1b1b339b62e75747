import io
import sys
import threading

import pytest

from inkspread import UALM, _runtime
from samples import two_blobs


class Screen(io.StringIO):
    def __init__(self):
        super().__init__()
        self._changed = threading.Condition()

    def write(self, text):
        with self._changed:
            self._changed.notify_all()
            return super().write(text)

    def comes_to_show(self, text):
        with self._changed:
            return self._changed.wait_for(lambda: text in self.getvalue(), timeout=60)


def test_a_call_has_one_bar_whatever_it_works_out_on_the_way(capsys, monkeypatch):
    monkeypatch.setattr(_runtime, "_SLOW_SECONDS", 1000)
    X, _ = two_blobs()
    model = UALM(bandwidth=1, min_samples=3, verbose=True)
    for chunk in (X[:500], X[500:550], X[550:]):
        model.partial_fit(chunk)
    assert capsys.readouterr().err == ""
    model.score_samples(X)
    shown = capsys.readouterr().err
    assert shown.count("\n") == 1
    assert "UALM.score_samples: 100%" in shown
    assert "UALM.fit" not in shown


@pytest.mark.parametrize("only_if_slow", [False, True])
def test_the_bar_moves_while_python_works(monkeypatch, only_if_slow):
    monkeypatch.setattr(_runtime, "_SLOW_SECONDS", 0.01)
    monkeypatch.setattr(sys, "stderr", screen := Screen())
    with _runtime.runtime(1, True, "job", only_if_slow=only_if_slow):
        for percent in _runtime.steps([0, 25, 50, 75], "trying"):
            assert screen.comes_to_show(f"job, trying: {percent:3}%")
    assert "job: 100%" in screen.getvalue()


def test_a_failed_call_closes_its_bar_short_of_the_end(capsys):
    with pytest.raises(ValueError, match="2D"):
        UALM(0.1, 0.1, verbose=True).fit([1, 2])
    shown = capsys.readouterr().err
    assert shown.endswith("\n")
    assert "100%" not in shown

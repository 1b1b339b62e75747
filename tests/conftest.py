import _thread
import os
import signal
from pathlib import Path

import pytest

from inkspread import _core


@pytest.fixture(params=["baseline", "avx2"])
def instruction_set(request):
    """Run the test once on each compiled path."""
    wanted = request.param == "avx2"
    if _core.enable_avx2(wanted) != wanted:
        pytest.skip("this CPU has no AVX2")
    yield request.param
    _core.enable_avx2(True)


@pytest.fixture
def public_data():
    """The folder of public data sets, which are not part of the project."""
    if "INKSPREAD_DATA" not in os.environ:
        pytest.skip("INKSPREAD_DATA is not set")
    return Path(os.environ["INKSPREAD_DATA"])


@pytest.fixture
def ctrl_c():
    """Presses Ctrl-C. A background job starts with SIGINT ignored, so a handler is set first."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield _thread.interrupt_main
    signal.signal(signal.SIGINT, before)

"""A whole fit: choose the frame, count the rows, cluster the cells."""

from .. import _core
from .auto import choose_frame
from .clustering import Clustering
from .counting import Counted, count_table, find_span
from .cuts import plateau_frame
from .frame import advice_on_size, fixed_frame, spanning_frame
from .settings import Settings
from .tables import Table


def fit_table(table: Table, settings: Settings, run: _core.Runtime) -> tuple[Clustering, Counted]:
    """The clustering, and the counts that it rests on."""
    if settings.has_automatic_radius:
        frame, counted, cut = choose_frame(table, settings, run)
    else:
        frame = fixed_frame(settings) or spanning_frame(settings, find_span(table, settings, run))
        counted, cut = count_table(table, frame, settings, run), None
    if settings.ink_radius == "plateau":
        with advice_on_size(frame, settings):
            frame = plateau_frame(counted.counts, frame, settings, run)
    clustering = Clustering(frame, settings, (counted.counts,), cut)
    clustering.solve(run)
    return clustering, counted

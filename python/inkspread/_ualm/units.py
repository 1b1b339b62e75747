"""Checks that UALM's parameters are in the units and the order of X's columns."""

import re
import warnings
from typing import Any

from .._columns import column_labels, refuse_times
from .settings import Settings

_LEAST_LIKELY_METRES = 0.1
_AXIS_OF_WORD = {
    **dict.fromkeys(("lat", "lats", "latitude", "latitudes"), "lat"),
    **dict.fromkeys(("lon", "lons", "lng", "long", "longitude", "longitudes"), "lon"),
}


def check_units(X: Any, settings: Settings) -> None:
    in_units = [name for name in ("coordinates", "bandwidth", "bounds") if getattr(settings, name)]
    if in_units:
        refuse_times(X, in_units[0])
    if order := settings.coordinates:
        labels, other = column_labels(X), order[3:] + order[:3]
        named = list(map(_axis_named, labels))
        if _names_an_axis_of(other, named) and not _names_an_axis_of(order, named):
            raise ValueError(
                f"The columns of X are {labels}, but coordinates={order!r} takes them in the "
                f"other order. Swap them, or give coordinates={other!r}."
            )


def warn_of_radians(settings: Settings) -> None:
    if settings.coordinates and settings.bandwidth and settings.bandwidth[0] < _LEAST_LIKELY_METRES:
        message = (
            f"With coordinates, bandwidth is in metres, but {settings.bandwidth[0]:g} looks like "
            "radians or degrees. Multiply radians by 6,371,000, or degrees by 111,200."
        )
        warnings.warn(message, UserWarning, stacklevel=4)


def _axis_named(label: object) -> str | None:
    """From the words of a name such as "LAT", "pickup_lng" or "decimalLatitude"."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(label))
    axes = {_AXIS_OF_WORD[word] for word in map(str.lower, words) if word in _AXIS_OF_WORD}
    return axes.pop() if len(axes) == 1 else None


def _names_an_axis_of(order: str, named: list[str | None]) -> bool:
    return named[:1] == [order[:3]] or named[1:] == [order[3:]]

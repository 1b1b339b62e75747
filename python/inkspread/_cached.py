"""Attributes that are worked out when first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class cached_property(Generic[T]):
    """As in Python 3.12. Before that, functools holds one lock for all instances of a class, and a
    child that is forked while another thread holds it waits for ever."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        # Threads that race may each compute, but all get the first result.
        value: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value

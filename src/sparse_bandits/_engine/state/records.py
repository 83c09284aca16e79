"""This module makes NumPy records, and lets plain Python read their fields as numba does."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._engine.loading.errors import NO_THRESHOLD


def new_records(values: dict[str, Any], count: int) -> NDArray[Any]:
    dtype = np.dtype([(name, type(value)) for name, value in values.items()], align=True)
    return np.full(count, np.array(tuple(values.values()), dtype))


def as_namespace(record: Any, kind: type = SimpleNamespace) -> Any:
    return kind(**{name: record[name] for name in record.dtype.names})


@contextmanager
def as_records(*pairs: tuple[Any, Any]) -> Iterator[None]:
    """Copy each namespace into its record, and afterwards copy the record back."""
    for namespace, record in pairs:
        for name, value in vars(namespace).items():
            record[name] = value
    try:
        yield
    finally:
        for namespace, record in pairs:
            vars(namespace).update(vars(as_namespace(record)))


def as_record_array(records: Any) -> Any:
    return records.view((_Record, records.dtype)).view(_RecordArray)


class ToldNamespace(SimpleNamespace):
    """This is an interpreted policy's argument `p`, which explains a missing s or threshold."""

    def __getattr__(self, name: str) -> Any:
        if name in ("s", "threshold"):
            raise ValueError(NO_THRESHOLD)
        return super().__getattribute__(name)


class _Record(np.void):  # type: ignore[misc]
    """Unlike `np.record`, this prefers a field such as `mean` to the method of that name."""

    def __getattribute__(self, name: str) -> Any:
        attribute = super().__getattribute__
        return self[name] if name in attribute("dtype").fields else attribute(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class _RecordArray(np.ndarray[Any, Any]):
    def __getattr__(self, name: str) -> Any:
        is_field = name in self.dtype.names
        return np.asarray(self)[name] if is_field else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        np.asarray(self)[name] = value

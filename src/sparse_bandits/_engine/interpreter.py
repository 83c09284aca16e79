"""Runs the engine and a policy as plain Python."""

from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from sparse_bandits._engine import loop
from sparse_bandits._engine.linker import Linker
from sparse_bandits._engine.state import Run


def interpreted(rule: ModuleType) -> Callable[[Run, int], bool]:
    # Compiled code does not warn, and hashing overflows on purpose.
    return np.errstate(all="ignore")(Linker(rule).clone(loop.play))


def with_attributes(run: Run) -> Run:
    """Only numba reads the fields of a NumPy record as attributes."""
    game = run.game._replace(
        memory=_namespace(run.game.memory),
        arm_memory=run.game.arm_memory.view(np.recarray),
        ranking=run.game.ranking._replace(tiers=_namespace(run.game.ranking.tiers)),
    )
    streams: Any = [_namespace(stream) for stream in run.streams]
    return run._replace(
        game=game, p=_namespace(run.p), clock=_namespace(run.clock), streams=streams
    )


def _namespace(record: Any) -> SimpleNamespace:
    return SimpleNamespace(**{name: record[name] for name in record.dtype.names})

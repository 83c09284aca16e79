"""Finds where a policy draws random numbers that the run's seed does not set.

It reads the policy's bytecode, since compiled code cannot be watched as it plays.
"""

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dis import Instruction, get_instructions
from functools import partial
from importlib import import_module
from inspect import getattr_static
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from sparse_bandits._common.digests import is_policy_module, nested_code

GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
# What may stand between a function and its call without giving it an argument.
BEFORE_A_CALL = {"PUSH_NULL", "PRECALL", "KW_NAMES"}
KEYWORDS = ("LOAD_CONST", "CALL_KW")  # their names, from Python 3.13
UNKNOWN = object()


def draw_in_play(functions: list[Any]) -> str | None:
    """The refusal of the first such draw by these functions, or by any that they reach."""
    waiting, seen = list(functions), set()
    while waiting:
        function = waiting.pop(0)
        if not _is_policy_function(function) or function in seen:
            continue
        seen.add(function)
        for place, value, bare in _uses(function.__code__, _scope(function)):
            held = list(_held(value, {}))
            if any(map(_is_stream, held)) or (bare and _makes_a_stream(value)):
                return (
                    f"{place}: the run's seed does not set these random numbers, so the run could "
                    'not be repeated. Put "rng" in NEEDS, and draw from game.rng'
                )
            waiting += held
    return None


def suspect_draw_on_loading(program: CodeType, module: ModuleType) -> str | None:
    """The refusal that is due if the file's values turn out to differ from one load to the next."""
    for place, value, bare in _uses(program, vars(module)):
        if _is_stream(value) or (bare and _makes_a_stream(value)):
            return (
                f"{place}: these random numbers differ each time the file is loaded, so the run "
                "could not be repeated. Give their generator a seed, or draw from game.rng in play"
            )
    return None


def _is_policy_function(value: object) -> bool:
    return isinstance(value, FunctionType) and is_policy_module(value.__module__)


def _is_stream(value: object) -> bool:
    """Whether it has, or draws on, a state that outlives a run."""
    if isinstance(value, type):
        return issubclass(value, random.SystemRandom)
    of_numpy = str(getattr(value, "__module__", "")).startswith("numpy.random")
    return (
        value is random
        or value is np.random
        or isinstance(value, GENERATORS)
        or isinstance(getattr(value, "__self__", None), GENERATORS)
        or (of_numpy and callable(value) and not _makes_a_stream(value))
    )


def _makes_a_stream(value: object) -> bool:
    kinds = (*GENERATORS, np.random.SeedSequence)
    return value is np.random.default_rng or (isinstance(value, type) and issubclass(value, kinds))


def _scope(function: FunctionType) -> dict[str, Any]:
    """What its names stand for, as far as that is known before a call."""
    code, cells = function.__code__, (cell.cell_contents for cell in function.__closure__ or ())
    arguments = reversed(code.co_varnames[: code.co_argcount])
    defaults = dict(zip(arguments, reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    given = {name: value for name, value in defaults.items() if value is not None}
    scope = {name: v for name, v in function.__globals__.items() if name not in code.co_varnames}
    return scope | given | dict(zip(code.co_freevars, cells, strict=True))


def _uses(outermost: CodeType, scope: dict[str, Any]) -> Iterator[tuple[str, Any, bool]]:
    """The place and value of each dotted name, and whether it is called without a seed."""
    scope = dict(scope)
    for code in nested_code(outermost):
        steps = [step for step in get_instructions(code) if step.opname != "EXTENDED_ARG"]
        value = imported = UNKNOWN
        line = code.co_firstlineno
        for at, step in enumerate(steps):
            if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and _can_be_opened(value):
                value = _member(value, step.argval)
                continue
            if step.opname.startswith(("STORE_FAST", "STORE_DEREF", "STORE_NAME")):
                if value is not UNKNOWN:
                    scope[_names(step)[0]] = value
            elif value is not UNKNOWN and step.opname != "IMPORT_FROM":
                place = f"{Path(code.co_filename).name}, line {line}"
                yield place, value, _is_bare_call(steps[at:], scope)
            value = _loaded(step, scope)
            if step.opname == "IMPORT_NAME":
                whole = steps[at - 1].argval is not None  # as in `from a.b import c`
                value = imported = _module(step.argval if whole else step.argval.partition(".")[0])
            elif step.opname == "IMPORT_FROM":
                value = _member(imported, step.argval)
            line = (step.positions and step.positions.lineno) or line


def _names(step: Instruction) -> tuple[str, ...]:
    """From Python 3.13, one instruction may have two."""
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _loaded(step: Instruction, scope: dict[str, Any]) -> Any:
    loads = any(f"LOAD_{kind}" in step.opname for kind in ("GLOBAL", "NAME", "FAST", "DEREF"))
    return scope.get(_names(step)[-1], UNKNOWN) if loads else UNKNOWN


def _module(name: str) -> Any:
    with suppress(ImportError, ValueError):
        if name.partition(".")[0] in ("numpy", "random", "sparse_bandits"):
            return import_module(name)
    return UNKNOWN


def _can_be_opened(value: object) -> bool:
    return isinstance(value, ModuleType) or (isinstance(value, type) and _is_policys(value))


def _is_policys(kind: type) -> bool:
    return is_policy_module(kind.__module__)


def _member(value: object, name: str) -> Any:
    lookup = getattr if isinstance(value, ModuleType) else getattr_static
    return lookup(value, name, UNKNOWN)


def _is_bare_call(steps: list[Instruction], scope: dict[str, Any]) -> bool:
    """Whether these steps call what was just loaded with no argument but None."""
    nones = 0
    for step, following in pairwise(steps):
        if step.opname in ("CALL", "CALL_KW"):
            return step.arg == nones
        if (step.argval if step.opname == "LOAD_CONST" else _loaded(step, scope)) is None:
            nones += 1
        elif step.opname not in BEFORE_A_CALL and (step.opname, following.opname) != KEYWORDS:
            break
    return False


def _held(value: Any, seen: dict[int, object]) -> Iterator[object]:
    """The value, and all that is inside it."""
    if id(value) in seen:
        return
    seen[id(value)] = value
    yield value
    parts: list[object] = []
    if isinstance(value, Mapping):
        parts = list(value.values())
    elif isinstance(value, tuple | list | set | frozenset):
        parts = [part for part in value if not isinstance(part, int | float)]
    elif isinstance(value, partial):
        parts = [value.func, value.args, value.keywords]
    elif isinstance(value, MethodType):
        parts = [value.__func__, value.__self__]
    elif isinstance(value, type):
        parts = [vars(base) for base in value.__mro__ if _is_policys(base)]
    elif _is_policys(type(value)):
        parts = [type(value), getattr(value, "__dict__", None)]
    elif not isinstance(value, ModuleType):  # a decorated function, perhaps
        parts = [getattr(value, name, None) for name in ("__wrapped__", "fget")]
    for part in parts:
        yield from _held(part, seen)

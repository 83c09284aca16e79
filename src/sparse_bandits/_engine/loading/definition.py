"""A policy's module made whole: checked, with a default for each name that it leaves out."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from inspect import get_annotations, signature
from math import inf
from types import FunctionType, ModuleType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import create_model

from sparse_bandits import contract
from sparse_bandits._common.checks import MAX_MAGNITUDE, unknown
from sparse_bandits._common.digests import nested_code, value_digest
from sparse_bandits._common.model import Model, Number, Whole
from sparse_bandits._engine.loading.code import Code, load, program_of
from sparse_bandits._engine.loading.unseeded import draw_in_play, suspect_draw_on_loading
from sparse_bandits.contract import (
    ANY,
    Contest,
    Game,
    Inner,
    Move,
    Positive,
    Sparsity,
    Standings,
    Told,
    ask_inner,
    between,
    highest_index,
    pull,
)

CONSTANTS = ("PHASES", "NEEDS", "SET_COUNT", "MONOTONE")
RECORDS = ("Parameters", "Memory", "ArmMemory")
FUNCTIONS = ("index", "sets", "pick", "choose", "hold", "observe")
NEEDS = ("rng", "horizon", "good", "rewards")
MAX_SETS = 8
# Told to every policy, or keys of a study's policy entry.
RESERVED = {"d", "sigma", "threshold", "family", "candidates", "horizon"}
RESERVED |= {"name", "label", "inner", "interpreted", "seed"}
# Any policy may be told these in the place of the problem's. Unless given, they are no parameters.
BELIEFS = {"sigma": Positive, "threshold": Annotated[float, between(-MAX_MAGNITUDE, MAX_MAGNITUDE)]}
FIELD_TYPES = {int: Whole, float: Number, bool: bool}

Fields = dict[str, tuple[Any, Any]]  # the annotation and default of each, or ... if it has none


def by_mean(mean: float, n: int, t: int, p: Told) -> float:
    return mean


def no_sets(mean: float, n: int, t: int, p: Told) -> int:
    return 0


def by_index(among: int, t: int, game: Game, p: Told) -> Move:
    return highest_index(among)


def round_robin_then_pick(t: int, game: Game, p: Told) -> Move:
    return pull(t - 1, phase=0) if t <= p.d else ask_inner(ANY, phase=1)


def no_promise(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    return inf


def ignore(arm: int, reward: float, game: Game, p: Told) -> None:
    pass


def no_evidence(mean: float, n: int, standings: Standings, p: Told) -> float:
    return 0.0


def none_required(n: int, t: int, p: Told) -> float:
    return 0.0


def no_merit(mean: float, n: int, p: Told) -> float:
    return 0.0


def itself(arm: int, standings: Standings, game: Game, p: Told) -> int:
    return arm


def everyone(arm: int, game: Game) -> bool:
    return True


def no_offset(H: int, p: Told) -> float:
    return 0.0


@dataclass(frozen=True, eq=False)
class Definition:
    """docs/your-policy.md says what each name means. The last functions are those of a Contest."""

    name: str
    description: str
    values: str = ""  # a digest of the values that it reads, which may have come from a data file
    default_inner: str | None = None
    unseeded: str | None = None  # why its runs could not be repeated

    PHASES: tuple[str, ...] = ("round-robin", "index")
    NEEDS: tuple[str, ...] = ()
    SET_COUNT: int = 0
    MONOTONE: bool = False
    Parameters: Fields = field(default_factory=dict)
    Memory: Fields = field(default_factory=dict)
    ArmMemory: Fields = field(default_factory=dict)

    index: Callable[[float, int, int, Any], float] = by_mean
    sets: Callable[[float, int, int, Any], int] = no_sets
    pick: Callable[[int, int, Game, Any], Move] = by_index
    choose: Callable[[int, Game, Any], Move] = round_robin_then_pick
    hold: Callable[[int, int, int, Game, Any], float] = no_promise
    observe: Callable[[int, float, Game, Any], None] = ignore
    inner_observe: Callable[[int, float, Game, Any], None] = ignore
    evidence: Callable[[float, int, Standings, Any], float] = no_evidence
    required: Callable[[int, int, Any], float] = none_required
    merit: Callable[[float, int, Any], float] = no_merit
    instead: Callable[[int, Standings, Game, Any], int] = itself
    enters: Callable[[int, Game], bool] = everyone
    offset: Callable[[int, Any], float] = no_offset

    def defines(self, function: str) -> bool:
        return getattr(self, function) is not getattr(Definition, function)

    @cached_property
    def model(self) -> type[Model]:
        """Validates the parameters that a user gives."""
        validated: dict[str, Any] = {}
        beliefs: Fields = {name: (kind, None) for name, kind in BELIEFS.items()}
        for name, (kind, default) in (self.Parameters | beliefs).items():
            plain, *limits = get_args(kind) or [kind]
            checked: Any = Annotated[FIELD_TYPES[plain], *limits, None]
            optional = kind == Sparsity or name in beliefs
            validated[name] = (checked | None, None) if optional else (checked, default)
        return create_model("Parameters", __base__=Model, **validated)


_KNOWN: dict[tuple[Code, Code | None, str], Definition] = {}


def define(code: Code, inner: Code | None = None) -> Definition:
    """A file is run anew, and gives the same object for as long as its code and values do."""
    module = load(code)
    found = _whole(code, module, inner)
    key = code, inner, found.values
    if key not in _KNOWN:
        unseeded = found.unseeded or draw_in_play(list(vars(found).values()))
        if not unseeded and code.source is not None:
            suspect = suspect_draw_on_loading(program_of(code), module)
            if suspect and _whole(code, load(code), inner).values != found.values:
                unseeded = suspect
        _KNOWN[key] = replace(found, unseeded=unseeded)
    return _KNOWN[key]


def _whole(code: Code, module: ModuleType, inner: Code | None) -> Definition:
    try:
        found = _read(code.name, module)
        found = found if inner is None else _wrapping(found, define(inner))
    except (TypeError, NameError) as error:
        raise ValueError(f"policy {code.name}: {error}") from None
    if "rewards" in found.NEEDS:  # a leap would pass them by
        found = replace(found, MONOTONE=False, hold=no_promise)
    used = [getattr(found, part.name) for part in fields(found) if part.name != "description"]
    return replace(found, values=value_digest(used))


def _read(name: str, module: ModuleType) -> Definition:
    given = {key: vars(module)[key] for key in (*CONSTANTS, *FUNCTIONS) if key in vars(module)}
    needs = given.get("NEEDS")
    if "observe" in given and not (isinstance(needs, tuple | list) and "rewards" in needs):
        _warn_if_meant_as_the_hook(name, given.pop("observe"), module)
    if not given.keys() & {"index", "pick", "choose"}:
        raise TypeError("it defines none of the functions index, pick and choose")
    if isinstance(contest := vars(module).get("CONTEST"), Contest):
        given |= {key: value for key, value in contest._asdict().items() if value is not None}
    for key in given.keys() & {*FUNCTIONS, *Contest._fields}:
        wanted = signature(getattr(Definition, key)).parameters
        if not callable(given[key]) or len(signature(given[key]).parameters) != len(wanted):
            raise TypeError(f"{key} must be a function of ({', '.join(wanted)})")
    for key in given.keys() & {"PHASES", "NEEDS"}:
        words = given[key]
        if not isinstance(words, tuple | list) or not all(isinstance(word, str) for word in words):
            raise TypeError(f'{key} must be a tuple of strings; one string is written ("name",)')
        given[key] = tuple(words)

    records: dict[str, Any] = {key: _fields(key, module) for key in RECORDS}
    if records["Parameters"].get("inner", [None])[0] == Inner:
        default = records["Parameters"].pop("inner")[1]
        given["default_inner"] = "ucb" if default is ... else default
    found = Definition(name, module.__doc__ or "", **given, **records)
    _check(found)
    return found


def _warn_if_meant_as_the_hook(name: str, observe: object, module: ModuleType) -> None:
    """Without "rewards" in NEEDS the name is the file's own, as it was before there was a hook."""
    codes = [value.__code__ for value in vars(module).values() if isinstance(value, FunctionType)]
    called = any("observe" in code.co_names for outer in codes for code in nested_code(outer))
    fits = isinstance(observe, FunctionType) and "reward" in signature(observe).parameters
    if fits and not called:
        warnings.warn(
            f'policy {name}: observe is never called; to see each reward, put "rewards" in NEEDS',
            stacklevel=1,
        )


def _fields(name: str, module: ModuleType) -> Fields:
    record = vars(module).get(name, object)
    if not isinstance(record, type):
        raise TypeError(f"{name} must be a class")
    # Postponed annotations are looked up in sys.modules, where a user's file is not.
    kinds = get_type_hints(record, localns=vars(contract) | vars(module), include_extras=True)
    own = [base for base in reversed(record.__mro__) if base is not Told]
    names = [key for base in own for key in get_annotations(base)]
    for key in [*names, *(key for key in vars(record) if not key.startswith("_"))]:
        kind = kinds.get(key) if key in names else None
        if _plain(kind) not in FIELD_TYPES and (name, key, kind) != ("Parameters", "inner", Inner):
            raise TypeError(f"{name}.{key} must be annotated as int, float or bool")
    return {key: (kinds[key], getattr(record, key, ...)) for key in names}


def _plain(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) is Annotated else kind


def starting_values(record: Fields) -> dict[str, Any]:
    return {
        name: _plain(kind)(0 if start is ... else start) for name, (kind, start) in record.items()
    }


def _check(found: Definition) -> None:
    for need in found.NEEDS:
        if need not in NEEDS:
            raise TypeError(f"NEEDS: {unknown('need', need, NEEDS)}")
    if "rewards" in found.NEEDS and not found.defines("observe"):
        raise TypeError('it needs "rewards", but has no function observe(arm, reward, game, p)')
    if not 0 < len(set(found.PHASES)) == len(found.PHASES):
        raise TypeError("PHASES must name at least one phase, and each once")
    if not isinstance(found.MONOTONE, bool):
        raise TypeError("MONOTONE must be True or False")
    if type(found.SET_COUNT) is not int or not 0 <= found.SET_COUNT <= MAX_SETS:
        raise TypeError(f"SET_COUNT must be a whole number from 0 to {MAX_SETS}")
    if taken := RESERVED & found.Parameters.keys():
        raise TypeError(f"a parameter cannot be called {min(taken)}")


def _wrapping(outer: Definition, inner: Definition) -> Definition:
    """The outer policy's phases and sets, around the inner one's way to pick an arm."""
    refusal = f"{inner.name} cannot be an inner rule"
    if inner.defines("choose") or inner.SET_COUNT or inner.default_inner:
        raise TypeError(f"{refusal}: it has its own choose, sets or inner rule")
    joined: dict[str, Any] = {
        key: getattr(inner, key) for key in ("unseeded", "index", "pick", *Contest._fields)
    }
    joined["inner_observe"] = inner.observe
    for key in RECORDS:
        if shared := getattr(inner, key).keys() & getattr(outer, key).keys():
            raise TypeError(f"{refusal}: both have {key}.{min(shared)}")
        joined[key] = getattr(inner, key) | getattr(outer, key)
    needs = tuple(dict.fromkeys(inner.NEEDS + outer.NEEDS))
    return replace(outer, NEEDS=needs, MONOTONE=outer.MONOTONE and inner.MONOTONE, **joined)

"""A rule is a policy's module made whole: checked, with its defaults and any inner rule."""

from functools import cache
from importlib.util import module_from_spec
from inspect import signature
from types import ModuleType
from typing import Any, get_type_hints

from pydantic import create_model

from sparse_bandits._checks import unknown
from sparse_bandits._model import Model, Number, Whole
from sparse_bandits.policies import _defaults
from sparse_bandits.policies._loading import Code, load

WRAPPER = "sparse"
FUNCTIONS = ("index", "sets", "pick", "choose", "hold")
RECORDS = ("Parameters", "Memory", "ArmMemory")
NAMES = ("PHASES", "NEEDS", "SET_COUNT", "MONOTONE", *RECORDS, *FUNCTIONS)
NEEDS = ("rng", "horizon", "good")
MAX_SETS = 8
# Told to every policy, or keys of a study's policy entry.
RESERVED = {"d", "sigma", "threshold", "family", "candidates", "horizon"}
RESERVED |= {"name", "label", "inner", "interpreted", "seed"}
FIELD_TYPES = {int: Whole, float: Number, bool: bool}


def new_rule(code: Code, inner: Code | None) -> ModuleType:
    module = load(code)
    try:
        rule = _completed(module)
        return rule if inner is None else _wrapping(module, new_rule(inner, None), inner.name)
    except (TypeError, NameError) as error:
        raise ValueError(f"policy {code.name}: {error}") from None


cached_rule = cache(new_rule)


def _completed(module: ModuleType) -> ModuleType:
    rule = ModuleType(module.__name__, module.__doc__)
    vars(rule).update({name: getattr(module, name, getattr(_defaults, name)) for name in NAMES})
    if not any(hasattr(module, name) for name in ("index", "pick", "choose")):
        raise TypeError("it defines none of the functions index, pick and choose")
    for name in FUNCTIONS:
        wanted, function = signature(getattr(_defaults, name)).parameters, getattr(rule, name)
        if not callable(function) or len(signature(function).parameters) != len(wanted):
            raise TypeError(f"{name} must be a function of ({', '.join(wanted)})")
    _check_constants(rule)
    vars(rule)["HOLDS"] = rule.hold is not _defaults.hold
    for name in RECORDS:
        record = getattr(rule, name)
        if not isinstance(record, type):
            raise TypeError(f"{name} must be a class")
        if not issubclass(record, Model):
            _check_fields(name, record)
    vars(rule)["Parameters"] = parameters = _as_model(rule.Parameters)
    if taken := RESERVED & set(parameters.model_fields):
        raise TypeError(f"a parameter cannot be called {min(taken)}")
    return rule


def _check_constants(rule: ModuleType) -> None:
    for name in ("PHASES", "NEEDS"):
        words = getattr(rule, name)
        if not isinstance(words, tuple | list) or not all(isinstance(word, str) for word in words):
            raise TypeError(f'{name} must be a tuple of strings; one string is written ("name",)')
        setattr(rule, name, tuple(words))
    for need in rule.NEEDS:
        if need not in NEEDS:
            raise TypeError(f"NEEDS: {unknown('need', need, NEEDS)}")
    if not 0 < len(set(rule.PHASES)) == len(rule.PHASES):
        raise TypeError("PHASES must name at least one phase, and each once")
    if not isinstance(rule.MONOTONE, bool):
        raise TypeError("MONOTONE must be True or False")
    if type(rule.SET_COUNT) is not int or not 0 <= rule.SET_COUNT <= MAX_SETS:
        raise TypeError(f"SET_COUNT must be a whole number from 0 to {MAX_SETS}")


def _check_fields(name: str, record: type) -> None:
    kinds = get_type_hints(record)
    for field in [*kinds, *(field for field in vars(record) if not field.startswith("_"))]:
        if kinds.get(field) not in FIELD_TYPES:
            raise TypeError(f"{name}.{field} must be annotated as int, float or bool")


def _as_model(record: type) -> type[Model]:
    if issubclass(record, Model):
        return record
    kinds = get_type_hints(record)
    fields: Any = {name: (FIELD_TYPES[kinds[name]], getattr(record, name, ...)) for name in kinds}
    return create_model("Parameters", __base__=Model, **fields)


def _wrapping(wrapper: ModuleType, inner: ModuleType, inner_name: str) -> ModuleType:
    """A copy of the wrapper's module whose `inner` is this rule."""
    if inner.choose is not _defaults.choose or inner.SET_COUNT:
        raise TypeError(f"{inner_name} cannot be an inner rule: it has its own choose or sets")
    assert wrapper.__spec__
    assert wrapper.__spec__.loader
    copy = module_from_spec(wrapper.__spec__)
    wrapper.__spec__.loader.exec_module(copy)
    vars(copy).update({name: getattr(inner, name) for name in ("index", "MONOTONE", "NEEDS")})
    vars(copy).update(inner=inner, ArmMemory=inner.ArmMemory)
    for name in ("Parameters", "Memory"):
        own, its = getattr(copy, name), getattr(inner, name)
        fields = [
            set(getattr(part, "model_fields", None) or get_type_hints(part)) for part in (own, its)
        ]
        if shared := fields[0] & fields[1] - {"model_config"}:
            raise TypeError(f"it and {inner_name} both have {name}.{min(shared)}")
        setattr(copy, name, type(name, (own, its), {"__module__": __name__}))
    return _completed(copy)

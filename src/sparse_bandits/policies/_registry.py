"""A policy: its code, and its validated parameters."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from sparse_bandits._checks import first_fault, unknown
from sparse_bandits._problem import Problem, require_good_arm, require_problem
from sparse_bandits.policies._loading import Code, find, shipped
from sparse_bandits.policies._rules import WRAPPER, cached_rule

DEFAULT_INNER = "ucb"
MAX_WHOLE = 2**63 - 1


@dataclass(frozen=True, repr=False)
class Policy:
    """A policy with its parameters set. Make one with `sparse_bandits.policy`."""

    _code: Code
    _inner: Code | None
    _parameters: tuple[tuple[str, Any], ...]
    _interpreted: bool

    @property
    def name(self) -> str:
        return self._code.name

    def __str__(self) -> str:
        """The bare name at its defaults, else as in `sparse-ucb(c=0.5)`."""
        fields = rule_of(self).Parameters.model_fields
        changed: dict[str, Any] = {"inner": self._inner.name} if self._inner else {}
        changed |= {key: value for key, value in self._parameters if value != fields[key].default}
        changed |= {"interpreted": True} if self._interpreted else {}
        return f"{self.name}({settings_text(changed)})" if changed else self.name

    def __repr__(self) -> str:
        return f"<policy {self}>"


def policy(name: str | Path, /, **parameters: Any) -> Policy:
    """The policy called `name`, such as "sparse-ucb", or the one in the file `name`.

    `interpreted=True` runs it as plain Python, slowly. The policy "sparse" takes an `inner` one.
    """
    code, interpreted = find(name), parameters.pop("interpreted", False)
    if not isinstance(interpreted, bool):
        raise TypeError(f"interpreted must be True or False, not {interpreted!r}")
    inner = find(parameters.pop("inner", DEFAULT_INNER)) if code == Code(WRAPPER) else None
    return _validated(code, inner, parameters, interpreted)


def _validated(code: Code, inner: Code | None, parameters: Any, interpreted: bool) -> Policy:
    try:
        values = cached_rule(code, inner).Parameters.model_validate(parameters).model_dump()
    except ValidationError as error:
        raise ValueError(f"policy {code.name}: {first_fault(error)}") from None
    for key, value in values.items():
        if isinstance(value, int) and abs(value) > MAX_WHOLE:
            raise ValueError(f"policy {code.name}: {key} must be within ±{MAX_WHOLE:,}")
    return Policy(code, inner, tuple(values.items()), interpreted)


def settings_text(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={str(value).removesuffix('.0') if isinstance(value, float) else value}"
        for key, value in settings.items()
    )


def as_policy(given: Policy | str | Path) -> Policy:
    return given if isinstance(given, Policy) else policy(given)


def rule_of(policy: Policy) -> ModuleType:
    return cached_rule(policy._code, policy._inner)


@cache
def modules_of(policy: Policy) -> tuple[str, ...]:
    return (*policy._code.modules(), *(policy._inner.modules() if policy._inner else []))


def parameters_on(policy: Policy, problem: Problem) -> dict[str, Any]:
    """Every parameter's value on this problem. Raises if the policy cannot play it."""
    require_problem(problem)
    values = dict(policy._parameters)
    if "s" in values or "good" in rule_of(policy).NEEDS:
        require_good_arm(problem, policy.name)
    if "s" in values:
        values["s"] = values["s"] or problem.s
        if not 1 <= values["s"] <= problem.d:
            raise ValueError(
                f"policy {policy.name}: s = {values['s']} "
                f"{'exceeds' if values['s'] > 0 else 'is not from 1 to'} "
                f"the number of arms, d = {problem.d}"
            )
    return values


def policy_spec(policy: Policy, problem: Problem) -> dict[str, Any]:
    """As JSON values. A file is held by its text, so that its place does not matter."""
    inner = asdict(policy._inner) if policy._inner else None
    optional = {"source": policy._code.source, "inner": inner, "interpreted": policy._interpreted}
    spec = {"policy": policy.name, "parameters": parameters_on(policy, problem)}
    return spec | {key: value for key, value in optional.items() if value}


def policy_from_spec(spec: dict[str, Any]) -> Policy:
    def code(name: str, source: str | None) -> Code:
        if source is None and name not in shipped():
            raise ValueError(unknown("policy", name, shipped()))
        return Code(name, source)

    inner = code(**spec["inner"]) if "inner" in spec else None
    own = code(spec["policy"], spec.get("source"))
    return _validated(own, inner, spec["parameters"], spec.get("interpreted", False))


def holds_a_file(spec: dict[str, Any]) -> bool:
    """Whether making this policy would run text that the spec itself holds."""
    return any(part.get("source") is not None for part in (spec, spec.get("inner", {})))

"""A policy: its code, and its validated parameters."""

import os
from dataclasses import asdict, dataclass, field
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sparse_bandits._common.checks import faults_in, first_fault, unknown
from sparse_bandits._common.text import settings_text
from sparse_bandits._engine.loading.attributes import attributes_read
from sparse_bandits._engine.loading.code import Code, find, shipped
from sparse_bandits._engine.loading.definition import BELIEFS, Definition, define
from sparse_bandits._families import FAMILIES
from sparse_bandits._theory.problem import (
    Problem,
    has_bounds,
    largest_sigma,
    require_good_arm,
    require_problem,
    require_threshold,
)

MAX_WHOLE = 2**63 - 1


@dataclass(frozen=True, repr=False)
class Policy:
    """A policy with its parameters set. Make one with `sparse_bandits.policy`."""

    _code: Code
    _inner: Code | None
    _parameters: tuple[tuple[str, Any], ...]
    _interpreted: bool
    _definition: Definition = field(compare=False)

    @property
    def name(self) -> str:
        return self._code.name

    def __str__(self) -> str:
        """The bare name at its defaults, else as in `sparse-ucb(c=0.5)`."""
        fields = self._definition.model.model_fields
        changed: dict[str, Any] = {"inner": self._inner.name} if self._inner else {}
        changed |= {key: value for key, value in self._parameters if value != fields[key].default}
        changed |= {"interpreted": True} if self._interpreted else {}
        return f"{self.name}({settings_text(changed)})" if changed else self.name

    def __repr__(self) -> str:
        return f"<policy {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _validated, (self._code, self._inner, dict(self._parameters), self._interpreted)


def policy(name: str | Path, /, **parameters: Any) -> Policy:
    """A policy with its parameters set.

    Parameters
    ----------
    name : str or Path
        A shipped policy, as `sparse-bandits policies` lists them, or the path of a .py file.
    **parameters
        The policy's own. `s` is by default the problem's, and "sparse" takes an `inner` policy.
        Any policy takes `sigma` and `threshold`, to be told them in the place of the problem's.
        ``interpreted=True`` runs it as plain Python, slowly.

    Returns
    -------
    Policy
        For `simulate`, `trace` and `agent`. As text, it is its label in tables.

    Examples
    --------
    >>> import sparse_bandits as sb
    >>> print(sb.policy("sparse-ucb", c=0.5))
    sparse-ucb(c=0.5)
    """
    code, interpreted = find(name), parameters.pop("interpreted", False)
    if not isinstance(interpreted, bool):
        raise TypeError(f"interpreted must be True or False, not {interpreted!r}")
    alone = define(code)
    if alone.default_inner is None:
        return _validated(code, None, parameters, interpreted, alone)
    inner = find(parameters.pop("inner", alone.default_inner))
    return _validated(code, inner, parameters, interpreted)


def _validated(
    code: Code,
    inner: Code | None,
    parameters: Any,
    interpreted: bool,
    definition: Definition | None = None,
) -> Policy:
    definition = definition or define(code, inner)
    try:
        values = definition.model.model_validate(parameters).model_dump()
    except ValidationError as error:
        raise ValueError(f"policy {code.name}: {first_fault(error)}") from None
    values = {key: its for key, its in values.items() if its is not None or key not in BELIEFS}
    for key, value in values.items():
        if isinstance(value, int) and abs(value) > MAX_WHOLE:
            raise ValueError(f"policy {code.name}: {key} must be within ±{MAX_WHOLE:,}")
    return Policy(code, inner, tuple(values.items()), interpreted, definition)


def as_policy(given: Policy | str | Path) -> Policy:
    return given if isinstance(given, Policy) else policy(given)


def is_interpreted(policy: Policy) -> bool:
    """numba's own switch for debugging applies to every policy."""
    return policy._interpreted or os.getenv("NUMBA_DISABLE_JIT", "").strip() not in ("", "0")


def is_told_s(policy: Policy) -> bool:
    """An oracle is told more than s."""
    uses_s = "s" in dict(policy._parameters) or "s" in attributes_read(policy._definition)
    return uses_s and "good" not in policy._definition.NEEDS


def uses_threshold(policy: Policy) -> bool:
    """Itself, or through s or the good arms."""
    its = policy._definition
    return is_told_s(policy) or "good" in its.NEEDS or "threshold" in attributes_read(its)


def parameters_on(policy: Policy, problem: Problem) -> dict[str, Any]:
    """Every parameter's value on this problem. Raises if the policy cannot play it."""
    require_problem(problem)
    if policy._definition.unseeded:
        raise ValueError(policy._definition.unseeded)
    values = dict(policy._parameters)
    if "s" in values or "good" in policy._definition.NEEDS:
        require_good_arm(problem, policy.name)
    if problem.threshold is None and uses_threshold(policy):
        require_threshold(problem, policy.name)
    if "threshold" in values:
        with faults_in(f"policy {policy.name}"):
            FAMILIES[problem.family].check(problem.means, values["threshold"])
    if "s" in values:
        values["s"] = values["s"] or problem.s
        if not 1 <= values["s"] <= problem.d:
            raise ValueError(
                f"policy {policy.name}: s = {values['s']} "
                f"{'exceeds' if values['s'] > 0 else 'is not from 1 to'} "
                f"the number of arms, d = {problem.d}"
            )
    return values


def promises_stand(policy: Policy, problem: Problem) -> bool:
    """A `hold` that reads sigma may count on noise that is no wilder than the policy is told."""
    told, true = dict(policy._parameters).get("sigma", inf), largest_sigma(problem)
    understated = FAMILIES[problem.family].scales and told < true
    return (has_bounds(problem) and not understated) or not _holds_by_sigma(policy._definition)


@cache
def _holds_by_sigma(definition: Definition) -> bool:
    return "sigma" in attributes_read(Definition(definition.name, "", hold=definition.hold))


def policy_spec(policy: Policy) -> dict[str, Any]:
    """As JSON values. A file is held by its text, so that its place does not matter."""
    code, inner = policy._code, asdict(policy._inner) if policy._inner else None
    optional = {
        "source": code.source,
        "path": code.path,
        "inner": inner,
        "interpreted": policy._interpreted,
    }
    spec = {"policy": policy.name, "parameters": dict(policy._parameters)}
    return spec | {key: value for key, value in optional.items() if value}


def policy_from_spec(spec: dict[str, Any]) -> Policy:
    def code(name: str, source: str | None, path: str | None = None) -> Code:
        if source is None and name not in shipped():
            raise ValueError(unknown("policy", name, shipped()))
        return Code(name, source, path)

    inner = code(**spec["inner"]) if "inner" in spec else None
    own = code(spec["policy"], spec.get("source"), spec.get("path"))
    return _validated(own, inner, spec["parameters"], spec.get("interpreted", False))


def holds_a_file(spec: dict[str, Any]) -> bool:
    """Whether making this policy would run text that the spec itself holds."""
    return any(part.get("source") is not None for part in (spec, spec.get("inner", {})))

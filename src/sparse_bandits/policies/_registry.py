"""Finds a policy's file by name, and validates its parameters."""

from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from sparse_bandits import policies
from sparse_bandits._checks import first_fault, unknown
from sparse_bandits._model import Model
from sparse_bandits._problem import Problem, require_good_arm, require_problem
from sparse_bandits.policies import _defaults


@dataclass(frozen=True, repr=False)
class Policy:
    """A policy with its parameters set. Make one with `sparse_bandits.policy`."""

    name: str
    _parameters: Model

    def __str__(self) -> str:
        """The bare name at its defaults, else as in `sparse-ucb(c=0.5)`."""
        changed = self._parameters.model_dump(exclude_defaults=True)
        return f"{self.name}({settings_text(changed)})" if changed else self.name

    def __repr__(self) -> str:
        return f"<policy {self}>"


def policy(name: str, /, **parameters: Any) -> Policy:
    """The policy called `name`, such as "ucb" or "sparse-ucb", with these parameters."""
    model = declared(module_of(name), "Parameters")
    try:
        return Policy(name, model.model_validate(parameters))
    except ValidationError as error:
        raise ValueError(f"policy {name}: {first_fault(error)}") from None


def settings_text(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={str(value).removesuffix('.0') if isinstance(value, float) else value}"
        for key, value in settings.items()
    )


def as_policy(given: Policy | str) -> Policy:
    return given if isinstance(given, Policy) else policy(given)


def module_of(name: str) -> ModuleType:
    if not isinstance(name, str):
        raise TypeError(f"policy must be a name such as 'ucb', not {name!r}")
    files = iter_modules(policies.__path__)
    stems = {file.name.replace("_", "-"): file.name for file in files if file.name[0] != "_"}
    if name not in stems:
        raise ValueError(unknown("policy", name, stems))
    return import_module(f"{__package__}.{stems[name]}")


def declared(module: ModuleType, name: str) -> Any:
    """What the policy's file gives for one of the contract's names, or the default."""
    return getattr(module, name, getattr(_defaults, name))


def parameters_on(policy: Policy, problem: Problem) -> dict[str, Any]:
    """Every parameter's value on this problem. Raises if the policy cannot play it."""
    require_problem(problem)
    values = policy._parameters.model_dump()
    if "s" in values:
        require_good_arm(problem, policy.name)
        values["s"] = values["s"] or problem.s
        if values["s"] > problem.d:
            raise ValueError(
                f"policy {policy.name}: s = {values['s']} exceeds "
                f"the number of arms, d = {problem.d}"
            )
    return values

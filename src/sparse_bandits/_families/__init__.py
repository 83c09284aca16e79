"""Each file here that defines FAMILY is a family of rewards, named after the file."""

from importlib import import_module
from pkgutil import iter_modules

from sparse_bandits._families.family import Family

NEWTON_STEPS = 60


def _find() -> dict[str, Family]:
    modules = {
        file.name: import_module(f"{__name__}.{file.name}") for file in iter_modules(__path__)
    }
    families = {
        name.replace("_", "-"): module.FAMILY
        for name, module in modules.items()
        if hasattr(module, "FAMILY")
    }
    names: dict[int, str] = {}
    for name, family in families.items():
        if names.setdefault(family.code, name) != name:
            raise ValueError(f"the families {names[family.code]} and {name} have the same code")
    return {name: families[name] for _, name in sorted(names.items())}


FAMILIES = _find()
_BY_CODE = {family.code: family for family in FAMILIES.values()}


def module_of(family: str) -> str:
    return f"{__name__}.{family.replace('-', '_')}"


def family_of(code: int) -> Family:
    """Return the family with this code. Compiled code is specialised to a single family."""
    return _BY_CODE[code]


def highest_within(code: int, mean: float, level: float, sigma: float) -> float:
    """Return the greatest q with kl(mean, q) <= level."""
    family = family_of(code)
    q = family.kl_ceiling(mean, level, sigma)
    # The divergence is convex in q, so Newton's method converges from any point above the root.
    for _ in range(0 if family.exact_ceiling else NEWTON_STEPS):
        excess = family.kl(mean, q, sigma) - level
        if excess <= 1e-12 * level or q <= mean:
            break
        q -= excess * family.variance(q, sigma) / (q - mean)
    return mean if q < mean else q  # a step may overshoot if level is near kl's rounding error

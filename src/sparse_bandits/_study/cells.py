"""A cell: one policy on one problem, to one horizon, from one seed."""

from dataclasses import dataclass
from typing import Any, Self

from sparse_bandits._digests import code_digest, digest
from sparse_bandits._engine.checkpoints import log_spaced
from sparse_bandits._problem import Problem
from sparse_bandits.policies._registry import Policy, modules_of, policy_from_spec, policy_spec

SIMULATOR = "sparse_bandits._study.batch"


@dataclass(frozen=True)
class Cell:
    problem: Problem
    policy: Policy
    horizon: int
    seed: int

    def spec(self) -> dict[str, Any]:
        """The cell as JSON values, with every default filled in."""
        return {
            "problem": problem_spec(self.problem),
            **policy_spec(self.policy, self.problem),
            "horizon": self.horizon,
            "seed": self.seed,
        }

    @classmethod
    def from_spec(cls, spec: dict[str, Any]) -> Self:
        return cls(
            Problem(**spec["problem"]), policy_from_spec(spec), spec["horizon"], spec["seed"]
        )

    def code(self) -> str:
        return code_digest((SIMULATOR, *modules_of(self.policy)), ("numba", "numpy"))

    def key(self) -> str:
        """Covers all that can change a run's numbers, and not the number of runs."""
        return digest(self.spec(), log_spaced(self.horizon).tolist(), self.code())


def problem_spec(problem: Problem) -> dict[str, Any]:
    spec = {"means": problem.means.tolist(), "sigma": problem.sigma, "threshold": problem.threshold}
    return spec if problem.family == "gaussian" else spec | {"family": problem.family}

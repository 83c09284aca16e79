"""This module cuts the default studies down to the cells that one claim reads."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from sparse_bandits._engine.driver import budget_fault
from sparse_bandits._engine.policy import Policy
from sparse_bandits._paper.audit import coverage, registry
from sparse_bandits._paper.audit.claim import ABOUT_PHASES, Claim
from sparse_bandits._paper.audit.question import SPARSE_UCB, UCB
from sparse_bandits._paper.audit.scope import Studies, cell_table
from sparse_bandits._studies.effort import effort_of
from sparse_bandits._studies.grid import Study, study_from
from sparse_bandits._studies.jobs import slug, stored_problems
from sparse_bandits._studies.spec import StudySpec
from sparse_bandits._workflow import config

TRACED_ROUND = 7e-7  # seconds, on the machine to which `effort_of` was fitted


@dataclass(frozen=True)
class Selection:
    """A selection reads the studies of the project at `root`, with any of these changes."""

    root: Path
    seed: int | None = None
    sigma: float | None = None
    runs: int | None = None
    policy: Policy | None = None  # in SparseUCB's place

    @property
    def changes(self) -> dict[str, object]:
        given = {"seed": self.seed, "sigma": self.sigma, "runs": self.runs}
        given_all = given | {"policy": self.policy and str(self.policy)}
        return {key: value for key, value in given_all.items() if value is not None}

    def changes_to(self, claim: Claim) -> dict[str, object]:
        """Return the changes that affect this claim, which are none if it reads no study."""
        return self.changes if registry.studied_for(claim) else {}

    def folder_name(self, claim: Claim) -> str:
        changes = self.changes_to(claim)
        return slug("-".join([claim.id, *(f"{key}-{value}" for key, value in changes.items())]))

    @cached_property
    def _specs(self) -> dict[str, tuple[StudySpec, str, Path]]:
        paths = config.study_paths(config.default_studies(self.root), self.root / "config/studies")
        files = ((name, self.root / path) for name, path in (config.own_studies() | paths).items())
        specs = ((config.spec_at(*file), *file) for file in files)
        return {spec.audit: (spec, name, path) for spec, name, path in specs if spec.audit}

    def whole(self, claim: Claim) -> dict[str, Study]:
        """Return the study of each of the claim's questions that has one."""
        asked = (name for name in registry.studied_for(claim) if name in self._specs)
        return {name: self._study(name) for name in asked}

    @cache  # noqa: B019  (a command makes one selection)
    def _study(self, question: str) -> Study:
        study = study_from(*self._specs[question], seed=self.seed, sigma=self.sigma, runs=self.runs)
        registry.study_for_each([study])
        return study

    def stored(self, claim: Claim) -> Studies:
        return {question: stored_problems(study) for question, study in self.whole(claim).items()}

    def lacking(self, claim: Claim) -> dict[str, str]:
        return coverage.lacking(self.stored(claim), [claim])

    def studies(self, claim: Claim) -> dict[str, Study]:
        """Return each question's study, cut down. Raise ValueError if the policy does not fit."""
        if self.policy and (reason := _not_for_others(claim)):
            raise ValueError(f"--policy does not apply to {claim.id}, because {reason}")
        whole, stored, studies = self.whole(claim), self.stored(claim), {}
        if not whole or coverage.lacking(stored, [claim]):
            return {}
        for question, problems, policies in coverage.cells_read(claim, cell_table(stored)):
            study = whole[question]
            settings = {label: study.settings[label] for label in problems}
            players = {label: study.players[label] for label in policies}
            studies[question] = self._with_policy(
                replace(study, settings=settings, players=players)
            )
        return studies

    def _with_policy(self, study: Study) -> Study:
        if self.policy is None:
            return study
        player = replace(study.players[SPARSE_UCB], policy=self.policy)
        if budget_fault(self.policy, player.horizon, study.max_decisions):
            raise ValueError(
                f"{self.policy} decides every round, so it cannot reach the "
                f"{player.horizon:,} rounds of the study {study.name}"
            )
        # The policy has no bonus c to vary, so it meets UCB at the paper's alone.
        others = {
            label: other
            for label, other in study.players.items()
            if label == other.policy.name or other.policy.name not in (UCB, SPARSE_UCB)
        }
        return replace(study, players=others | {SPARSE_UCB: player})

    def effort(self, claim: Claim) -> float:
        """Guess the CPU seconds of the claim's runs and traces, if none is cached."""
        seconds = 0.0
        for question, study in self.studies(claim).items():
            per_round = TRACED_ROUND * registry.questions()[question].traced
            for _, _, cell in study.cells():
                seconds += study.runs * (effort_of(cell) + per_round * cell.horizon)
        return seconds


def _not_for_others(claim: Claim) -> str:
    if not registry.is_simulated(claim):
        return "it is a calculation, in which no policy plays"
    traced = any(registry.questions()[name].traced for name in registry.studied_for(claim))
    return ABOUT_PHASES if traced else claim.not_for_others

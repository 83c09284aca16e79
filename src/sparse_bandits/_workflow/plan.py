"""What a config asks for: its studies, the audit's questions, and the files to publish."""

from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any

from sparse_bandits._paper import outcome
from sparse_bandits._paper.article.sources import CATALOGUE_STUDIES
from sparse_bandits._paper.audit import registry
from sparse_bandits._paper.audit.question import EVIDENCE
from sparse_bandits._plots.layout import layout_of
from sparse_bandits._report.site import FOLDER, PAPER_STUDIES, POLICY_QUESTIONS
from sparse_bandits._studies.figure_spec import FigureSpec
from sparse_bandits._studies.jobs import Grid, slug
from sparse_bandits._studies.manifest import TABLES
from sparse_bandits._studies.standings import ABLATION, ABLATION_FIGURE
from sparse_bandits._workflow import config as configs

ASIDE = "results/figures"
CPU_TIME = "results/tables/cpu_time.csv"
RULE_GRAPH = "docs/rule-graph.png"


class Plan:
    """Of a run in `folder` of the project at `root`. A bad config or study is a ValueError."""

    def __init__(self, config: dict[str, Any], root: Path, folder: Path) -> None:
        given = configs.read_config(config)
        self.overrides = {"runs": given.runs, "horizon": given.horizon}
        self._root = root
        self._in_checkout = (folder / "Snakefile").exists() and (folder / "config/studies").exists()
        self.studies = {
            name: configs.study_at(name, path, **self.overrides)
            for name, path in self._paths(given.studies).items()
        }
        self.audit = registry.study_for_each(list(self.studies.values()))
        self.questions = registry.asked(self.audit) if self.audit else {}
        self.plain = [name for name, study in self.studies.items() if not study.audit]
        self.layouts = {name: layout_of(self.studies[name]) for name in self.plain}
        for study in self.studies.values():
            if study.audit and study.figure != FigureSpec():
                raise ValueError(f"{study.path}: figure: a question of the audit draws its own")
        # An audit's sweeps have too many problems to be listed in the tables for people.
        self.listed = self.plain or list(self.studies)
        self.ranked = self._ranked()
        self._grids: dict[str, Grid] = {}

        # In a checkout figures/ is committed, and holds the results of the whole config alone.
        quick = any(value is not None for value in self.overrides.values())
        self.whole = self._in_checkout and not quick and self._used == self._committed
        self.summaries = "figures" if self.whole or not self._in_checkout else ASIDE
        differs = self.summaries == ASIDE and (quick or any(map(self._differs, self.studies)))
        self.figures = ASIDE if differs else "figures"

    def grid(self, study: str) -> Grid:
        if study not in self._grids:
            self._grids[study] = Grid.of(self.studies[study])
        return self._grids[study]

    @property
    def ranked_tables(self) -> list[str]:
        folders = ("results/tables", self.summaries) if self.ranked else ()
        return [f"{folder}/{name}.csv" for folder in folders for name in ("standings", "ablation")]

    @property
    def ablation(self) -> bool:
        """Whether there is one to draw, under a name that no study has."""
        played = any(set(ABLATION) <= self.studies[name].players.keys() for name in self.ranked)
        return played and ABLATION_FIGURE not in map(str.lower, self.studies)

    @property
    def outcome(self) -> list[str]:
        """The files that sum up the audit and the leaderboard, if the run has enough of them."""
        if not outcome.QUESTIONS.issubset(self.audit):
            return []
        stems = [f"{self.summaries}/findings/{name}" for name in outcome.FINDINGS]
        texts = [f"{self.summaries}/outcome.{form}" for form in ("csv", "md")]
        pictures = [f"{stem}.{form}" for stem in stems for form in ("png", "pdf", "csv")]
        return ["results/tables/outcome.csv", *texts, *pictures]

    @property
    def article(self) -> bool:
        """Whether the run has all that the article reports."""
        whole_audit = (
            bool(self.outcome) and {"anatomy", "faint-arm", "epsilon"} <= self.audit.keys()
        )
        return whole_audit and {*PAPER_STUDIES, *CATALOGUE_STUDIES} <= set(self.plain)

    @property
    def drawn(self) -> dict[str, str]:
        """The study of each question that has a figure."""
        return {name: study for name, study in self.audit.items() if self.questions[name].draw}

    def tables_drawn(self, question: str) -> list[str]:
        draw = self.questions[question].draw
        return list(signature(draw).parameters) if draw else []

    @property
    def pictures(self) -> dict[str, str]:
        names = (
            *configs.DIAGRAMS,
            *self.plain,
            *self.drawn.values(),
            *[ABLATION_FIGURE] * self.ablation,
        )
        return {name: f"{self.figures}/{name}.png" for name in names}

    @property
    def notebooks(self) -> dict[str, list[str]]:
        """Each that has something to show, and its studies."""
        shown = {
            "audit": list(self.audit.values()),
            "policies": [self.audit[name] for name in POLICY_QUESTIONS if name in self.audit],
            "replication": [name for name in PAPER_STUDIES if name in self.plain],
            "bounds": self.listed,
        }
        return {name: studies for name, studies in shown.items() if studies}

    @property
    def pages(self) -> list[str]:
        """Those that no notebook makes. Without an outcome, the studies are the front page."""
        wanted = {
            "index": True,
            "evidence": self.audit,
            "studies": self.outcome and set(self.plain) - set(PAPER_STUDIES),
        }
        return [f"{FOLDER}/{name}.html" for name, is_wanted in wanted.items() if is_wanted]

    @property
    def contents(self) -> dict[str, Any]:
        """What a page needs to know of the run: the fields of a `Site`."""
        studies = {"audit": self.audit, "plain": self.plain, "listed": self.listed}
        return {"files": list(self.published)} | studies

    def evidence(self, *questions: str) -> dict[str, str]:
        """The paths of these questions' tables, by name."""
        tables = (table for name in questions for table in self.questions[name].all_tables)
        return {table: f"results/{EVIDENCE}/{table}.csv" for table in tables}

    def evidence_copies(self, question: str) -> list[str]:
        tables = self.questions[question].summary_tables
        return [f"{self.summaries}/evidence/{table}.csv" for table in tables]

    @cached_property
    def published(self) -> dict[str, list[str]]:
        """Every file that the manifest vouches for, and the studies behind it."""
        every, audited = list(self.studies), list(self.audit.values())
        summed_up = list(dict.fromkeys(audited + self.ranked))
        files = {f"results/tables/{table}.csv": every for table in TABLES}
        files[f"{self.summaries}/lower_bounds.csv"] = self.listed
        for folder in (self.summaries, "results/tables"):
            files |= {f"{folder}/lower_bounds.{form}": self.listed for form in ("md", "tex")}
            files |= {f"{folder}/claims.{form}": audited for form in ("csv", "md") if audited}
        files |= {"results/tables/claim_cases.csv": audited} if audited else {}
        for name in self.questions:
            paths = [*self.evidence(name).values(), *self.evidence_copies(name)]
            files |= dict.fromkeys(paths, [self.audit[name]] if name in self.audit else [])
        files |= dict.fromkeys(self.ranked_tables, self.ranked)
        files |= dict.fromkeys(self.outcome, summed_up)
        files |= {CPU_TIME: self.ranked} if self.ranked else {}
        of_all_ranked = [*self.ranked[:1], *[ABLATION_FIGURE] * self.ablation]
        for name in self.pictures:
            own = [name] if name in self.studies else []
            studies = self.ranked if name in of_all_ranked else own
            files |= {f"{self.figures}/{name}.{form}": studies for form in ("png", "pdf")}
            files |= (
                {f"{FOLDER}/{name}.csv": own} if name in (*configs.DIAGRAMS, *self.plain) else {}
            )
        files |= {f"{FOLDER}/{name}.tex": [name] for name in self.plain}
        for name, own in self.notebooks.items():
            studies = list(dict.fromkeys(own + self.ranked * (name in ("policies", "replication"))))
            files[f"{FOLDER}/{name}.html"] = studies
            files[f"results/notebooks/{name}.ipynb"] = studies
        files |= {f"{FOLDER}/article.pdf": every} if self.article else {}
        return files | dict.fromkeys(self.pages, every)

    def _ranked(self) -> list[str]:
        """The leaderboard's own study, and those that join it. A label there means one policy."""
        if "leaderboard" not in self.audit:
            return []
        guests = (name for name, study in self.studies.items() if study.ranked)
        names = list(dict.fromkeys([self.audit["leaderboard"], *guests]))
        first: dict[str, str] = {}
        for name in names:
            for label, player in self.studies[name].players.items():
                other = first.setdefault(label, name)
                if self.studies[other].players[label].policy != player.policy:
                    raise ValueError(
                        f"studies {other} and {name} are both ranked, "
                        f"and give the label {label!r} to different policies"
                    )
        return names

    def _paths(self, entries: list[str]) -> dict[str, Path]:
        """A question that holds its own study joins any run that has all of the config's."""
        paths = configs.study_paths(entries, self._root / "config/studies")
        default = set(configs.default_studies(self._root))
        return paths | configs.own_studies() | paths if default <= set(entries) else paths

    @property
    def _used(self) -> list[Path]:
        return [study.path.resolve() for study in self.studies.values()]

    @cached_property
    def _committed(self) -> list[Path]:
        return [
            path.resolve() for path in self._paths(configs.default_studies(self._root)).values()
        ]

    def _differs(self, name: str) -> bool:
        """Whether this run's figure of a study might differ from a committed one of that name."""
        study = self.studies[name]
        if study.path.resolve() not in self._committed:
            return slug(name) in {slug(path.stem) for path in self._committed}
        question = study.audit
        own = {*TABLES, *self.questions[question].all_tables} if question else set()
        return bool(question and set(self.tables_drawn(question)) - own)

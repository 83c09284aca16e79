import os
import sys

# Plan and run with a checkout's own source, whichever copy the environment has installed.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    os.environ.update(
        PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")]))
    )

from sparse_bandits._paper.audit import registry
from sparse_bandits._paper.audit.question import SPARSE_UCB, TRACE_TABLES
from sparse_bandits._common.digests import digest, file_digest
from sparse_bandits._plots.style import other_policies
from sparse_bandits._plots.layout import policies_of
from sparse_bandits._studies.jobs import slug
from sparse_bandits._studies.manifest import TABLES, source_digest, templates_digest, versions
from sparse_bandits._studies.standings import ABLATION_FIGURE
from sparse_bandits._workflow.config import DIAGRAMS
from sparse_bandits._workflow.hooks import MARKUP, Session, digest_of_code, one_of
from sparse_bandits._workflow.job import is_from_the_future
from sparse_bandits._workflow.plan import CPU_TIME, RULE_GRAPH

SESSION = Session(workflow, config, logger.warning)
PLAN = SESSION.plan
FIGURES, SUMMARIES = PLAN.figures, PLAN.summaries
CLAIM_TABLES = {name: f"results/tables/{name}.csv" for name in ("claims", "claim_cases")}
BOARD_TABLES = {name: f"results/tables/{name}.csv" for name in ("standings", "ablation")}
BOARD_TABLES["cpu_time"] = CPU_TIME


wildcard_constraints:
    study="[^/]+",
    job="[^/]+",
    problem="[^/]+",
    table=one_of(TABLES),
    diagram=one_of(DIAGRAMS),
    notebook=one_of(PLAN.notebooks),


def code_of(script, questions=()):
    """As a parameter, this reruns a rule when its code changes, and not when a comment does."""
    modules = tuple(map(registry.module_name, questions))
    return digest_of_code(ROOT / "workflow/scripts" / f"{script}.py", modules=modules)


def source_file(path):
    """A digest among the rule's parameters tells of an edit, so the file's date does not count."""
    path = os.path.relpath(path)
    return [] if MARKUP.search(path) or is_from_the_future(path) else ancient(path)


def study_file(wildcards):
    return source_file(PLAN.studies[wildcards.study].path)


def study_path(wildcards):
    return os.path.relpath(PLAN.studies[wildcards.study].path)


def grid_digest(wildcards):
    return PLAN.grid(wildcards.study).digest()


def receipts(wildcards):
    study = wildcards.study
    SESSION.note_study(study)
    return [f"results/studies/{study}/receipts/{job}.json" for job in PLAN.grid(study).jobs]


def grid_of_job(wildcards):
    """A change elsewhere in the grid does not rerun a job.

    Snakemake overlooks a job's own reasons to run if an ancient input is being remade, even force.
    """
    folder = f"results/studies/{wildcards.study}"
    SESSION.note_study(wildcards.study)
    forced = SESSION.is_forced(f"{folder}/receipts/{wildcards.job}.json")
    return f"{folder}/grid.json" if forced else ancient(f"{folder}/grid.json")


def files_of(studies, *names):
    return lambda wildcards: [
        f"results/studies/{study}/{name.format(**wildcards)}" for study in studies for name in names
    ]


def tables_of(studies):
    return files_of(studies, "manifest.json", *(f"tables/{table}.csv" for table in TABLES))


def traced_problems(study):
    """The label of each problem, by the name of the folder of its counts."""
    its = PLAN.studies[study]
    size = f"{max(its.horizons)}-rounds-{its.runs}-runs"
    return {f"{k}-{slug(label)}-{size}": label for k, label in enumerate(its.settings, 1)}


def traced_cell(wildcards):
    label = traced_problems(wildcards.study)[wildcards.problem]
    cell = PLAN.grid(wildcards.study).cell(label, SPARSE_UCB)
    runs = PLAN.studies[wildcards.study].runs
    return {"label": label, "runs": runs, "spec": cell.spec(), "key": cell.key()}


def study_of(question):
    return files_of([PLAN.audit[question]] if question in PLAN.audit else [], "manifest.json")


def traces_for(question):
    if not PLAN.questions[question].traced:
        return []
    study = PLAN.audit[question]
    names = (
        f"traces/{name}/{table}.csv" for name in traced_problems(study) for table in TRACE_TABLES
    )
    return files_of([study], *names)


def layout_of_figure(wildcards):
    return PLAN.layouts[wildcards.study]


def looks_in_figure(wildcards):
    """Numbered across the studies, so that a policy looks the same in each."""
    policies = {study: policies_of(PLAN.studies[study]).values() for study in PLAN.plain}
    looks = other_policies(policy for its in policies.values() for policy in its)
    return {policy: looks[policy] for policy in policies[wildcards.study] if policy in looks}


def question_of(wildcards):
    return PLAN.studies[wildcards.study].audit


def tables_drawn(wildcards):
    paths = {table: f"results/studies/{wildcards.study}/tables/{table}.csv" for table in TABLES}
    paths |= PLAN.evidence(*PLAN.questions) | CLAIM_TABLES | BOARD_TABLES
    return {table: paths[table] for table in PLAN.tables_drawn(question_of(wildcards))}


def code_of_audit_figure(wildcards):
    return code_of("audit_figure", [question_of(wildcards)])


def constant(value):
    """An input or parameter in which Snakemake looks for no wildcard."""
    return lambda wildcards: value


def provenance(wildcards):
    return {
        "audit": PLAN.audit,
        "ranked": PLAN.ranked,
        "source": source_digest(),
        "packages": versions(),
    }


def rules_digest(wildcards):
    files = [ROOT / "Snakefile", *sorted(ROOT.glob("workflow/rules/*.smk"))]
    return digest(
        [file_digest(file) for file in files],
        *map(bool, (PLAN.audit, PLAN.plain, PLAN.ranked, PLAN.ablation)),
    )

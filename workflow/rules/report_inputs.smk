from sparse_bandits._report.site import POLICY_QUESTIONS, Site


def shown_in_notebook(wildcards):
    """The files that it reads. It only links to the rest of its contents."""
    name, site = wildcards.notebook, Site(Path(), **PLAN.contents)
    board = list(BOARD_TABLES.values()) if PLAN.ranked else []
    own = tables_of(PLAN.notebooks[name])(wildcards)
    asked = [question for question in POLICY_QUESTIONS if question in PLAN.audit]
    others = {
        "audit": [*CLAIM_TABLES.values(), *PLAN.evidence(*PLAN.questions).values()],
        "bounds": [*own, site.figures["figure1"]],
        "policies": [*board, *PLAN.evidence(*asked).values(), *PLAN.outcome],
        "replication": [*own, *[BOARD_TABLES["standings"]] * bool(PLAN.ranked)],
    }
    figures = [
        png for figure, png in site.figures.items() if site.home_of(figure) == f"{name}.html"
    ]
    return figures + others[name]


def notebook_path(wildcards):
    return os.path.relpath(ROOT / "notebooks" / f"{wildcards.notebook}.ipynb")


def notebook_file(wildcards):
    return source_file(notebook_path(wildcards))


def code_of_notebook(wildcards):
    audited = wildcards.notebook in ("audit", "policies")
    script = code_of("execute_notebook", registry.file_names() if audited else ())
    return digest(script, digest_of_code(Path(notebook_path(wildcards))), templates_digest())

def notebook_tables(wildcards):
    """Return the files that a notebook reads."""
    studies = PLAN.notebooks[wildcards.notebook]
    claims = list(CLAIM_TABLES.values()) if wildcards.notebook == "audit" else []
    return tables_of(studies)(wildcards) + claims


def notebook_parameters(wildcards):
    return PLAN.notebook_parameters(wildcards.notebook)


def notebook_path(wildcards):
    return os.path.relpath(ROOT / "notebooks" / f"{wildcards.notebook}.ipynb")


def notebook_file(wildcards):
    return source_file(notebook_path(wildcards))


def code_of_notebook(wildcards):
    return digest(code_of("execute_notebook"), digest_of_code(Path(notebook_path(wildcards))))


def reported_page(path):
    """Mark a page as an output that Snakemake's own report shows too."""
    labels = {"page": Path(path).stem}
    return report(update(path), caption="../report/page.rst", category="Pages", labels=labels)

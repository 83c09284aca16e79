rule tabulate:
    input:
        grid="results/studies/{study}/grid.json",
        receipts=receipts,
    output:
        tables=expand("results/studies/{{study}}/tables/{table}.csv", table=TABLES),
        manifest="results/studies/{study}/manifest.json",
    log:
        "results/logs/tabulate/{study}.log",
    params:
        code=code_of("tabulate_study"),
    message:
        "Making the tables of {wildcards.study}"
    script:
        "../scripts/tabulate_study.py"


rule join_tables:
    input:
        tables=files_of(PLAN.studies, "tables/{table}.csv"),
    output:
        table=report(
            update("results/tables/{table}.csv"),
            caption="../report/table.rst",
            category="Tables",
            labels={"table": "{table}"},
        ),
    log:
        "results/logs/join_tables/{table}.log",
    params:
        code=code_of("join_tables"),
        studies=constant(list(PLAN.studies)),
    message:
        "Joining every study's {wildcards.table} table"
    script:
        "../scripts/join_tables.py"


rule bound_table:
    input:
        tables=tables_of(PLAN.listed),
    output:
        csv=update(f"{SUMMARIES}/lower_bounds.csv"),
        markdown=[update(f"{SUMMARIES}/lower_bounds.md"), update("results/tables/lower_bounds.md")],
        latex=[update(f"{SUMMARIES}/lower_bounds.tex"), update("results/tables/lower_bounds.tex")],
    log:
        "results/logs/bound_table.log",
    params:
        code=code_of("bound_table"),
        studies=constant(PLAN.listed),
    message:
        "Writing the table of lower bounds"
    script:
        "../scripts/bound_table.py"

rule tabulate:
    input:
        receipts=PLAN.inputs,
    output:
        regret=report(
            BUILD + "/tabulate/{key}/tables/regret.csv",
            caption="../report/regret_table.rst",
            category="Tables",
            labels={"table": "regret"},
        ),
        lower_bounds=report(
            BUILD + "/tabulate/{key}/tables/lower_bounds.csv",
            caption="../report/bound_table.rst",
            category="Tables",
            labels={"table": "bounds"},
        ),
        regret_by_phase=BUILD + "/tabulate/{key}/tables/regret_by_phase.csv",
        differences=BUILD + "/tabulate/{key}/tables/differences.csv",
        slopes=BUILD + "/tabulate/{key}/tables/slopes.csv",
        manifest=BUILD + "/tabulate/{key}/manifest.json",
    log:
        "results/logs/tabulate/{key}.log",
    message:
        "Making tables from the shards"
    shell:
        RUN_JOB


rule bound_table:
    input:
        tables=PLAN.inputs,
    output:
        markdown=BUILD + "/bound_table/{key}/lower_bounds.md",
        latex=BUILD + "/bound_table/{key}/lower_bounds.tex",
        csv=BUILD + "/bound_table/{key}/lower_bounds.csv",
    log:
        "results/logs/bound_table/{key}.log",
    message:
        "Setting the lower-bound table in Markdown and LaTeX"
    shell:
        RUN_JOB

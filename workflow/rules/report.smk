rule notebook:
    input:
        shown=PLAN.inputs,
    output:
        page=report(
            BUILD + "/notebook/{key}/{name}.html",
            caption="../report/notebook.rst",
            category="Notebooks",
            labels={"notebook": "{name}"},
        ),
        executed=BUILD + "/notebook/{key}/{name}.ipynb",
    log:
        "results/logs/notebook/{key}-{name}.log",
    message:
        "Executing the {wildcards.name} notebook"
    shell:
        RUN_JOB


rule index_page:
    input:
        shown=PLAN.inputs,
    output:
        page=BUILD + "/index_page/{key}/index.html",
    log:
        "results/logs/index_page/{key}.log",
    message:
        "Writing the report's front page"
    shell:
        RUN_JOB

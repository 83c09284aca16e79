rule diagram:
    output:
        png=report(
            BUILD + "/diagram/{key}/{name}.png",
            caption="../report/diagram.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        pdf=BUILD + "/diagram/{key}/{name}.pdf",
    log:
        "results/logs/diagram/{key}-{name}.log",
    message:
        "Drawing {wildcards.name}"
    shell:
        RUN_JOB


rule regret_figure:
    input:
        tables=PLAN.inputs,
    output:
        png=report(
            BUILD + "/regret_figure/{key}/{name}.png",
            caption="../report/regret_figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        pdf=BUILD + "/regret_figure/{key}/{name}.pdf",
    log:
        "results/logs/regret_figure/{key}-{name}.log",
    message:
        "Drawing {wildcards.name}"
    shell:
        RUN_JOB


rule audit_figure:
    input:
        tables=PLAN.inputs,
    output:
        png=report(
            BUILD + "/audit_figure/{key}/{name}.png",
            caption="../report/audit_figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        pdf=BUILD + "/audit_figure/{key}/{name}.pdf",
    log:
        "results/logs/audit_figure/{key}-{name}.log",
    message:
        "Drawing {wildcards.name}"
    shell:
        RUN_JOB

rule trace:
    output:
        pulls=BUILD + "/trace/{key}/traced_pulls.csv",
        events=BUILD + "/trace/{key}/traced_events.csv",
        timeline=BUILD + "/trace/{key}/timeline.csv",
    log:
        "results/logs/trace/{key}.log",
    params:
        title=PLAN.title,
    message:
        "Tracing sparse-ucb on {params.title}"
    shell:
        RUN_JOB


rule measure:
    input:
        receipts_and_traces=PLAN.inputs,
    output:
        evidence=expand(
            BUILD + "/measure/{{key}}/tables/audit/{table}.csv", table=PLAN.evidence_tables
        ),
    log:
        "results/logs/measure/{key}.log",
    message:
        "Making the audit's evidence tables"
    shell:
        RUN_JOB


rule judge:
    input:
        evidence=PLAN.inputs,
    output:
        claims=report(
            BUILD + "/judge/{key}/tables/claims.csv",
            caption="../report/claims_table.rst",
            category="Tables",
            labels={"table": "claims"},
        ),
        cases=BUILD + "/judge/{key}/tables/claim_cases.csv",
    log:
        "results/logs/judge/{key}.log",
    message:
        "Computing each claim's verdict"
    shell:
        RUN_JOB


rule claims_table:
    input:
        claims=PLAN.inputs,
    output:
        markdown=BUILD + "/claims_table/{key}/claims.md",
    log:
        "results/logs/claims_table/{key}.log",
    message:
        "Setting the claims table in Markdown"
    shell:
        RUN_JOB

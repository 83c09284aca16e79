# Shards are not outputs, because Snakemake deletes a job's outputs before it runs and if it fails.
rule simulate:
    output:
        receipt=BUILD + "/simulate/{key}/receipt.json",
    log:
        "results/logs/simulate/{key}.log",
    params:
        title=PLAN.title,
    message:
        "Simulating {params.title}"
    shell:
        RUN_JOB

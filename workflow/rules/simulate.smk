# Shards are not outputs, because Snakemake deletes a job's outputs before it runs and if it fails.
rule simulate:
    output:
        receipt=BUILD + "/simulate/{key}/receipt.json",
    log:
        "results/logs/simulate/{key}.log",
    # Other jobs in between would skew the estimate of the time left.
    priority: 1
    threads: share_of_cores
    params:
        title=PLAN.title,
    message:
        "Simulating {params.title}"
    shell:
        RUN_JOB_IN_THREADS

rule grid:
    input:
        study=study_file,
    output:
        grid="results/studies/{study}/grid.json",
    log:
        "results/logs/grid/{study}.log",
    priority: 2
    localrule: True
    params:
        path=study_path,
        overrides=PLAN.overrides,
        planned=grid_digest,
    message:
        "Expanding the grid of {wildcards.study}"
    script:
        "../scripts/grid.py"


# Shards are not outputs, as Snakemake deletes those before a job runs. A job is forced when one of
# its shards is missing or damaged.
rule simulate:
    input:
        grid=grid_of_job,
    output:
        receipt="results/studies/{study}/receipts/{job}.json",
    log:
        "results/logs/simulate/{study}/{job}.log",
    # Other jobs in between would skew the estimate of the time left.
    priority: 1
    threads: SESSION.share_of_cores
    message:
        "Simulating {wildcards.job} of {wildcards.study}"
    script:
        "../scripts/simulate.py"

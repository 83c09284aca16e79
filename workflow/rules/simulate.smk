rule grid:
    input:
        SESSION.check_stamps,
        study=study_file,
    output:
        grid="results/studies/{study}/grid.json",
    log:
        "results/logs/grid/{study}.log",
    priority: paper_first(2)
    localrule: True
    params:
        path=study_path,
        overrides=PLAN.overrides,
        planned=grid_digest,
    message:
        "Expanding the grid of {wildcards.study}"
    run:
        run_script("grid", locals())


# Shards are not outputs, because Snakemake deletes outputs before a job runs. The output is a
# receipt, and the job is forced when one of its shards is missing or damaged.
rule simulate:
    input:
        grid=grid_of_job,
    output:
        receipt="results/studies/{study}/receipts/{job}.json",
    log:
        "results/logs/simulate/{study}/{job}.log",
    # Simulate first, so that other jobs do not skew the estimate of the time left.
    priority: paper_first(1)
    threads: SESSION.threads
    message:
        "Simulating {wildcards.job} of {wildcards.study}"
    run:
        run_script("simulate", locals())

# These rules are outside the default workflow, which only reads their committed table.
rule judge_seed:
    input:
        SESSION.check_stamps,
    output:
        verdicts="results/stability/{seed}/verdicts.csv",
    log:
        "results/logs/judge_seed/{seed}.log",
    params:
        code=code_of("judge_seed", registry.file_names()),
        root=constant(str(ROOT)),
        grids=lambda wildcards: [PLAN.grid(study).digest() for study in PLAN.audit.values()],
    message:
        "Judging every simulated claim on seed {wildcards.seed}"
    run:
        run_script("judge_seed", locals())


rule stability:
    input:
        expand("results/stability/{seed}/verdicts.csv", seed=SEEDS),
    output:
        table=update(STABILITY),
    log:
        "results/logs/stability.log",
    message:
        "Joining the seeds' verdicts"
    run:
        run_script("stability", locals())

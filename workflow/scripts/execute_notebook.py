from sparse_bandits._report.notebook import execute
from sparse_bandits._workflow.job import job

with job(snakemake):
    execute(snakemake.params.path, snakemake.params.parameters, snakemake.output.executed)

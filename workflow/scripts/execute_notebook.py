from sparse_bandits._report.notebook import execute

execute(snakemake.params.path, snakemake.params.parameters, snakemake.output.executed)

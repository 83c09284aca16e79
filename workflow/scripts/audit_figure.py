from sparse_bandits._paper.audit.registry import module_of
from sparse_bandits._plots import style
from sparse_bandits._studies.csv_tables import read_table
from sparse_bandits._workflow.job import job

with job(snakemake):
    style.use()
    tables = {name: read_table(path) for name, path in snakemake.input.items()}
    style.save(module_of(snakemake.params.question).QUESTION.draw(**tables), snakemake.output)

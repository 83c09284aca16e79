from sparse_bandits._paper.figures.ablation import draw
from sparse_bandits._plots import style
from sparse_bandits._studies.csv_tables import read_table
from sparse_bandits._workflow.job import job

with job(snakemake):
    style.use()
    style.save(draw(read_table(snakemake.input.table)), snakemake.output)

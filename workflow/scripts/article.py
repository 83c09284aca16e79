from sparse_bandits._common.files import write_atomically
from sparse_bandits._paper.article.build import article
from sparse_bandits._workflow.job import job

with job(snakemake):
    figures = [*snakemake.input.figures, *snakemake.input.findings]
    pdf = article(snakemake.input.tables, figures, snakemake.params.quick)
    write_atomically(snakemake.output.pdf, pdf)

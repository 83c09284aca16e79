from sparse_bandits._common.files import write_atomically
from sparse_bandits._paper.article.build import article

figures = [*snakemake.input.figures, *snakemake.input.findings]
pdf = article(snakemake.input.tables, figures, snakemake.params.quick)
write_atomically(snakemake.output.pdf, pdf)

from sparse_bandits._paper.figures.diagrams import DIAGRAMS
from sparse_bandits._plots import style
from sparse_bandits._studies.csv_tables import write_table

style.use()
(draw, shown), output = DIAGRAMS[snakemake.wildcards.diagram], snakemake.output
style.save(draw(), [output.png, output.pdf])
write_table(output.csv, shown())

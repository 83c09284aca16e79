from pathlib import Path

from sparse_bandits._common.files import write_atomically
from sparse_bandits._plots import style
from sparse_bandits._plots.regret_table import as_latex
from sparse_bandits._plots.study_figure import draw, shown
from sparse_bandits._studies.csv_tables import write_table
from sparse_bandits._studies.results import Results

style.use()
results = Results(Path("results"), [snakemake.wildcards.study])
params, output = snakemake.params, snakemake.output
style.save(draw(results, params.layout, params.looks), [output.png, output.pdf])
write_table(output.csv, shown(results, params.layout))
write_atomically(output.tex, as_latex(results, snakemake.wildcards.study))

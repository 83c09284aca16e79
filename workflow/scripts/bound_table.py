from pathlib import Path

from sparse_bandits._common.files import write_atomically
from sparse_bandits._report.text_tables import bounds_latex, bounds_markdown
from sparse_bandits._studies.csv_tables import rounded, write_table
from sparse_bandits._studies.results import Results
from sparse_bandits._workflow.job import job

with job(snakemake):
    results, output = Results(Path("results"), snakemake.params.studies), snakemake.output
    write_table(output.csv, rounded(results.lower_bounds))
    for path in output.markdown:
        write_atomically(path, bounds_markdown(results))
    for path in output.latex:
        write_atomically(path, bounds_latex(results))

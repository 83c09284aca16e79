from pathlib import Path

from sparse_bandits._common.files import write_atomically
from sparse_bandits._report.text_tables import bounds_latex, bounds_markdown
from sparse_bandits._studies.csv_tables import rounded, write_table
from sparse_bandits._studies.results import Results

results = Results(Path("results"), snakemake.params.studies)
for path in snakemake.output:
    if path.endswith(".csv"):
        write_table(path, rounded(results.lower_bounds))
    else:
        write_atomically(
            path, (bounds_latex if path.endswith(".tex") else bounds_markdown)(results)
        )

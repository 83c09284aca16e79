from pathlib import Path

from sparse_bandits._paper.audit.traces import trace_tables
from sparse_bandits._studies.cells import Cell
from sparse_bandits._studies.csv_tables import write_table

cell = snakemake.params.cell
tables = trace_tables(cell["label"], Cell.from_spec(cell["spec"]), range(cell["runs"]))
for path in snakemake.output.counts:
    write_table(path, tables[Path(path).stem])

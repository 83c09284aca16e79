from pathlib import Path

from sparse_bandits._common.files import write_atomically
from sparse_bandits._paper.audit.verdicts import verdict_tables
from sparse_bandits._paper.claims_table import claims_markdown
from sparse_bandits._studies.csv_tables import read_table, write_table

evidence = {Path(path).stem: read_table(path) for path in snakemake.input.evidence}
tables, output = verdict_tables(evidence, snakemake.params.audit), snakemake.output
for path in (output.claims, output.claim_cases, output.published):
    write_table(path, tables[Path(path).stem])
for path in output.markdown:
    write_atomically(path, claims_markdown(tables["claims"]))

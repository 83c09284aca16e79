from pathlib import Path

from sparse_bandits._auditing.auditor import Auditor
from sparse_bandits._auditing.selection import Selection
from sparse_bandits._paper.audit.registry import claims, is_simulated
from sparse_bandits._paper.stability import stability_table
from sparse_bandits._studies.csv_tables import write_table

seed, path = int(snakemake.wildcards.seed), Path(snakemake.output.verdicts)
auditor = Auditor(Selection(Path(snakemake.params.root), seed), Path(), snakemake.threads)
rows = [
    auditor.audit(claim, path.parent / claim.id).row for claim in claims() if is_simulated(claim)
]
write_table(path, stability_table(seed, rows))

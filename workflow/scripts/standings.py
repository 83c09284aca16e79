from pathlib import Path

from sparse_bandits._studies.csv_tables import without_noise, write_table
from sparse_bandits._studies.manifest import read_manifests
from sparse_bandits._studies.shards import STORE
from sparse_bandits._studies.standings import ranked_tables

manifest = read_manifests(map(Path, snakemake.input.studies))
tables = ranked_tables({name: manifest.studies[name] for name in snakemake.params.studies}, STORE)
for path in snakemake.output:
    write_table(path, without_noise(tables[Path(path).stem]))

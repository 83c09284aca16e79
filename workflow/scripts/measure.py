from pathlib import Path

from sparse_bandits._paper.audit.experiments import evidence_for
from sparse_bandits._paper.audit.registry import module_of
from sparse_bandits._studies.csv_tables import without_noise, write_table
from sparse_bandits._studies.manifest import read_manifests
from sparse_bandits._studies.shards import STORE

question = module_of(snakemake.params.question).QUESTION
studies = read_manifests(map(Path, snakemake.input.study)).studies
traces = list(dict.fromkeys(Path(path).parent for path in snakemake.input.traces))
tables = evidence_for(question, next(iter(studies.values()), {}), STORE, traces)
for path in snakemake.output:
    write_table(path, without_noise(tables[Path(path).stem]))

from pathlib import Path

from sparse_bandits._common.files import write_atomically
from sparse_bandits._studies.manifest import read_manifests
from sparse_bandits._workflow.stamps import require_stamp

manifest = read_manifests(map(Path, snakemake.input.studies))
manifest = manifest.model_copy(update=snakemake.params.provenance)
for path, studies in snakemake.params.studies_behind.items():
    manifest.add_output(path, studies, require_stamp(path))
write_atomically(snakemake.output.manifest, manifest.model_dump_json(indent=1))

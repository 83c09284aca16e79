from pathlib import Path

from sparse_bandits._common.checks import JobError
from sparse_bandits._common.files import write_atomically
from sparse_bandits._studies.jobs import CHANGED, Grid
from sparse_bandits._workflow.config import study_at

params = snakemake.params
study = study_at(snakemake.wildcards.study, Path(params.path), **params.overrides)
grid = Grid.of(study)
if grid.digest() != params.planned:
    raise JobError(CHANGED)
write_atomically(snakemake.output.grid, grid.model_dump_json())

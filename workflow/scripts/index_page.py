from pathlib import Path

from sparse_bandits._common.files import write_atomically
from sparse_bandits._paper.pages.index import page
from sparse_bandits._report.site import FOLDER, Site
from sparse_bandits._workflow.job import job

with job(snakemake):
    site = Site(Path(), **snakemake.params.contents, here=Path(FOLDER))
    for path in snakemake.output.pages:
        write_atomically(path, page(site, Path(path).name, snakemake.params.layouts))

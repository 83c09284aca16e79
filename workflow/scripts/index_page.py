from pathlib import Path

from sparse_bandits._common.files import write_atomically
from sparse_bandits._paper.pages.build import page
from sparse_bandits._paper.pages.contents import PaperSite

site = PaperSite(Path(), **snakemake.params.contents)
for path in snakemake.output.pages:
    write_atomically(path, page(site, Path(path).name, snakemake.params.layouts))

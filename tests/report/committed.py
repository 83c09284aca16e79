"""The front page as the committed outcome makes it, which the small end-to-end run has none of."""

import shutil

from checkout import ROOT

from sparse_bandits._paper.pages.index import page
from sparse_bandits._report.site import FOLDER, Site
from sparse_bandits._workflow.config import default_studies
from sparse_bandits._workflow.plan import Plan


def front_page(folder):
    (folder / "figures").symlink_to(ROOT / "figures")
    for name in ("tables", "report"):
        (folder / "results" / name).mkdir(parents=True)
    for table in ("outcome", "claims"):
        shutil.copy(ROOT / f"figures/{table}.csv", folder / "results/tables")
    plan = Plan({"studies": default_studies(ROOT)}, ROOT, ROOT)
    path = folder / FOLDER / "index.html"
    path.write_text(page(Site(folder, **plan.contents, here=path.parent), path.name, {}), "utf-8")
    return path

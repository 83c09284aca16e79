from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
ROOT = Path(workflow.basedir)


configfile: ROOT / "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/plan.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


# With no output of its own this always runs, and copies what differs to figures/ and results/.
rule all:
    default_target: True
    input:
        PLAN.publish.inputs,
    localrule: True
    params:
        folder=PLAN.publish.folder,
    message:
        "Publishing figures/, results/tables/ and results/report/index.html"
    shell:
        RUNNER + " {params.folder}"

import os
import sys

# Plan and run with a checkout's own source, whichever copy the environment has installed.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")]))

from sparse_bandits._workflow import hooks
from sparse_bandits._workflow.jobs import BUILD

PLAN = hooks.make_plan(config, ROOT)
# On a cluster, each job reads this file again.
STOCK = hooks.take_stock(PLAN, logger.warning) if workflow.is_main_process else None

PYTHON = sys.executable
RUNNER = "{PYTHON:q} -P -m sparse_bandits._workflow"
RUN_JOB = RUNNER + " {BUILD}/{rule}/{wildcards.key} >{log:q} 2>&1"
RUN_JOB_IN_THREADS = RUNNER + " {BUILD}/{rule}/{wildcards.key} {threads} >{log:q} 2>&1"


def share_of_cores(wildcards):
    """Jobs take a core each, unless they are too few to keep the cores busy."""
    busy = sum(map(bool, STOCK.work.values())) if STOCK else 1
    return max(1, (workflow.resource_settings.cores or 1) // max(busy, 1))


wildcard_constraints:
    key="[0-9a-f]+",
    name="[A-Za-z0-9-]+",


onstart:
    hooks.start(PLAN, STOCK)

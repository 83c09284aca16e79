import os
import sys

# Plan and run with this checkout's source, whichever copy the environment has installed.
sys.path.insert(0, str(ROOT / "src"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")]))

from sparse_bandits._workflow.jobs import BUILD
from sparse_bandits._workflow.plan import Plan

try:
    PLAN = Plan(config, ROOT)
except ValueError as error:
    sys.exit(f"Error: {error}")

for fault in PLAN.batches.withdraw_false_receipts():
    logger.warning(fault)

PYTHON = sys.executable
RUNNER = "{PYTHON:q} -P -m sparse_bandits._workflow"
RUN_JOB = RUNNER + " {BUILD}/{rule}/{wildcards.key} >{log:q} 2>&1"


wildcard_constraints:
    key="[0-9a-f]+",
    name="[A-Za-z0-9-]+",


onstart:
    PLAN.write_orders()

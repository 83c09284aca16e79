"""Runs the job whose order is in the folder given. Its outputs go beside the order."""

import json
import sys
from importlib import import_module
from pathlib import Path

from sparse_bandits._workflow.jobs import ORDER

folder = Path(sys.argv[1])
order = json.loads((folder / ORDER).read_bytes())
import_module(order["module"]).main(folder, **order["arguments"])

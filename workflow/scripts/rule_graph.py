import subprocess
import sys

from sparse_bandits._plots import style
from sparse_bandits._workflow.rule_graph import dependencies, draw

style.use()
command = [sys.executable, "-m", "snakemake", "results/manifest.json", "--rulegraph"]
dot = subprocess.check_output(command, text=True)
style.save(draw(dependencies(dot)), snakemake.output)

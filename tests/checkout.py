"""A scratch copy of the project in which the real workflow runs."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).parents[1]


def broken_links(folder):
    """Scripts, and links of these pages that lead to no file or to no place in the page."""
    broken = []
    for path in folder.glob("*.html"):
        page = path.read_text(encoding="utf-8")
        broken += re.findall("<script", page)
        for target in re.findall(r'(?:href|src)="(?!data:)([^"]*)"', page):
            inside = target.startswith("#") and f'id="{target[1:]}"' in page
            if not inside and not (folder / unquote(target)).is_file():
                broken.append(target)
    return broken


class Checkout:
    def __init__(self, root, own_source=True):
        """Without a source of its own it runs the installed one, whose compiled code is cached."""
        self.root = root
        for folder in ("config", "notebooks", "profiles", "workflow", *["src"] * own_source):
            self.copy(folder)
        shutil.copy(ROOT / "Snakefile", root)

    def copy(self, folder):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, self.root / folder, ignore=ignore)

    def write(self, name, text):
        (self.root / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def snakemake(self, *arguments, cores=2, succeeds=True):
        command = [sys.executable, "-m", "snakemake", "--cores", str(cores), *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def stamps(self, pattern):
        return {path: path.stat().st_mtime_ns for path in self.root.glob(pattern) if path.is_file()}

    def contents(self, pattern):
        return {path.name: path.read_bytes() for path in self.root.glob(pattern)}

    def simulated_by(self, *arguments):
        """Run the workflow, and return the (policy, run) pairs that it had to simulate."""
        receipts = "results/build/simulate/*/receipt.json"
        before = self.stamps(receipts)
        self.output = self.snakemake(*arguments)
        played = []
        for receipt, _ in self.stamps(receipts).items() - before.items():
            order = json.loads(receipt.with_name("order.json").read_text())
            policies = {part["key"]: part["spec"]["policy"] for part in order["arguments"]["parts"]}
            simulated = json.loads(receipt.read_text())["simulated"]
            played += [(policies[key], run) for key, run in simulated]
        return sorted(played)

    def newest_regret_table(self):
        stamps = self.stamps("results/build/tabulate/*/tables/regret.csv")
        return max(stamps, key=stamps.get).read_text()

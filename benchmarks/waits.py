"""Time what a user waits for, here and in an earlier revision, in CPU seconds.

Usage: python -m benchmarks.waits [--against REVISION] [--workflow]
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
START = "import numpy as np, sparse_bandits as sb, time\nP = sb.Problem.two_level\n"
SIMULATE = START + "sb.simulate(P(15, 7, 0.9, 0.25), {!r}, 1e5, 10, cores=1)"
# This prints the least time that a call takes. The first calls may have to compile.
TIMED = """
def once():
    {}
    start = time.process_time()
    {}
    return time.process_time() - start
print(min(once() for _ in range({})))
"""
COUNTS = "sb.Problem.from_counts(np.arange(2000) % 80, [100] * 2000, threshold=0.77)"
LONG_RUNS = {
    "sparse-ucb, T = 1e12": "P(15, 7, 0.9, 0.25), 'sparse-ucb', 1e12, 40",
    "ucb, d = 1,500": "P(1500, 50, 0.9, 0.25), 'ucb', 1e9, 2",
    "thompson": "P(15, 7, 0.9, 0.25), 'thompson', 1e6, 5",
    "ada-imed, Bernoulli": f"{COUNTS}, 'ada-imed', 1e5, 10",
    "kl-ucb, Bernoulli": "sb.Problem([0.6, 0.3, 0.1], family='bernoulli'), 'kl-ucb', 1e8, 20",
    "moss, in batches": f"{COUNTS}, 'moss', 1e6, 2, batch=100",
}
AGENT = (
    "agent = sb.agent({!r}, 10_000, family='bernoulli'); rng = np.random.default_rng(0); "
    "agent.observe_counts(rng.binomial(20, rng.beta(1, 5, 10_000)), [20] * 10_000)"
)
STUDY = """
problems: {d: 15, s: [12, 6, 2], best: 0.9, gap: 0.3}
policies: [imed, sparse-imed, kl-ucb, my_policy.py]
horizon: 1e6
runs: 50
"""
RUN = "from sparse_bandits._cli import main; main()"


def waits(folder: Path, workflow: bool) -> Iterator[tuple[str, float]]:
    """Yield each wait in this copy of the project. Later ones use what earlier ones compiled."""
    cache = folder / "compiled"
    variables = os.environ | {"PYTHONPATH": str(folder / "src"), "NUMBA_CACHE_DIR": str(cache)}

    def python(*arguments: str) -> str:
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        return done.stdout if done.returncode == 0 else sys.exit(done.stdout + done.stderr)

    def seconds(*arguments: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        python(*arguments)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def study(out: str) -> float:
        return seconds("-c", RUN, "run", "mine.yaml", "--out", out, "--cores", "2")

    python("-m", "compileall", "-q", "src")
    (folder / "mine.yaml").write_text(STUDY)
    policy = Path(shutil.copy(folder / "examples/my_policy.py", folder))
    yield "The very first simulation", seconds("-c", SIMULATE.format("sparse-ucb"))
    yield "Four new policies in a small study", study("first")
    yield "The same study, once compiled", study("second")
    for name in ("ucb", "ada-imed", "thompson"):
        yield f"Another shipped policy: {name}", seconds("-c", SIMULATE.format(name))
    policy.write_text(policy.read_text().replace("1 + t", "2 + t"))
    yield "An edited constant", seconds("-c", SIMULATE.format(policy.name))
    for name, arguments in LONG_RUNS.items():
        code = START + TIMED.format("", f"sb.simulate({arguments}, cores=1)", 5)
        yield f"Long runs: {name}", float(python("-c", code))
    for name in ("ucb", "ada-imed"):
        code = START + TIMED.format(AGENT.format(name), "agent.choose_many(10_000)", 2)
        yield f"choose_many(10_000): {name}", float(python("-c", code))
    shutil.rmtree(cache)
    yield "The small study, with nothing compiled", study("third")
    if workflow:
        shutil.rmtree(cache)
        yield "The whole workflow", seconds("-m", "snakemake", "--cores", "8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default="2529f4f", metavar="REVISION")
    parser.add_argument("--workflow", action="store_true", help="add it, which takes an hour")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        then, now = Path(scratch, "then"), Path(scratch, "now")
        subprocess.run(["git", "clone", "--quiet", ROOT, then], check=True)
        subprocess.run(["git", "checkout", "--quiet", options.against], cwd=then, check=True)
        shutil.copytree(ROOT, now, ignore=shutil.ignore_patterns(".*", "results", "__pycache__"))
        # The two take turns, so that a change in the machine's speed affects both.
        turns = zip(waits(then, options.workflow), waits(now, options.workflow), strict=True)
        for (name, old), (_, new) in turns:
            print(f"{name:42}{old:9.2f} s{new:9.2f} s{new / old:8.3f}", flush=True)

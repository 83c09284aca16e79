"""Each test fails if Snakemake changes something that `_workflow/internals.py` relies on."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from checkout import ROOT

SNAKEFILE = """
import os
from sparse_bandits._workflow import internals

if not os.getenv("UNQUOTED"):
    internals.quote_interpreter()
print("main process:", internals.is_main_process(workflow))

def force(wildcards):
    internals.forced_files(workflow).update(["forced", "not-a-target"])
    return []

onstart:
    print("scheduled:", internals.scheduled_outputs(workflow))

rule make:
    input: force
    output: "{name}"
    script: "make.py"
"""
FILES = ("forced", "not-a-target", "kept")


def snakemake(python, folder, *arguments, **variables):
    (folder / "Snakefile").write_text(SNAKEFILE)
    (folder / "make.py").write_text("open(snakemake.output[0], 'w').write('new')")
    for name in FILES:
        (folder / name).write_text("old")
    paths = [ROOT / "src", Path(__file__).with_name("plugins"), os.getenv("PYTHONPATH", ".")]
    variables |= os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    command = [python, "-m", "snakemake", "forced", "kept", "--cores", "1", *arguments]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Return an interpreter that has our libraries, at a path that a shell would split."""
    folder = tmp_path_factory.mktemp("internals") / "my env"
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


@pytest.fixture(scope="module")
def local_run(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("internals")
    done = snakemake(python, folder)
    assert done.returncode == 0, done.stderr
    return folder, done.stdout.splitlines()


def test_a_forced_file_is_made_again_but_does_not_become_a_target(local_run):
    assert [(local_run[0] / name).read_text() for name in FILES] == ["new", "old", "old"]


def test_the_scheduled_outputs_are_those_of_the_jobs_that_run(local_run):
    assert "scheduled: ['forced']" in local_run[1]


def test_the_interpreter_still_needs_quoting(local_run, python, tmp_path):
    """If Snakemake starts to quote the path itself, delete `quote_interpreter`."""
    done = snakemake(python, tmp_path, UNQUOTED="1")
    assert done.returncode == 1
    assert f"{python.parents[2] / 'my'}: No such file or directory" in done.stderr


def test_a_cluster_job_is_not_the_main_process(tmp_path):
    cluster = ("--executor", "isolated", "--jobs", "1", "--seconds-between-status-checks", "1")
    done = snakemake(sys.executable, tmp_path, *cluster, NODE="")
    assert done.returncode == 0, done.stderr
    lines = sorted(line for line in done.stdout.splitlines() if line.startswith("main process"))
    assert lines == ["main process: False", "main process: True"]

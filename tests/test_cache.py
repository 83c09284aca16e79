"""What the real workflow simulates again after each kind of change."""

import re
import shutil
from pathlib import Path

import pytest
from checkout import ROOT, Checkout
from ruamel.yaml import YAML

TABLES = ("--until", "tabulate")
POLICIES = "src/sparse_bandits/policies"


def runs_of(policy, runs):
    return [(policy, run) for run in runs]


def study(checkout, policies="[ucb, sparse-ucb]", runs=30):
    text = f"problems: {{means: [0.9, 0.5, 0]}}\npolicies: {policies}\nhorizon: 1e4\nruns: {runs}"
    checkout.write("config/studies/tiny.yaml", text)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("cache"))
    checkout.write("config/config.yaml", "studies: [tiny]")
    study(checkout)
    assert checkout.simulated_by(*TABLES) == runs_of("sparse-ucb", range(30)) + runs_of(
        "ucb", range(30)
    )
    shutil.copytree(checkout.root / "results", checkout.root / "first-results")
    return checkout, checkout.newest_regret_table()


@pytest.fixture
def checkout(first_run):
    """As the first run left it. One folder serves every test, to keep numba's cache warm."""
    checkout, _ = first_run
    sources = {path: path.read_bytes() for path in (checkout.root / POLICIES).glob("*.py")}
    study(checkout)
    shutil.rmtree(checkout.root / "results")
    shutil.copytree(checkout.root / "first-results", checkout.root / "results")
    yield checkout
    for path, source in sources.items():
        path.write_bytes(source)


def test_more_runs_simulate_only_the_new_ones_and_fewer_none(checkout):
    before = checkout.stamps("results/shards/*/*")
    study(checkout, "ucb", runs=55)
    assert checkout.simulated_by(*TABLES) == runs_of("ucb", range(30, 55))
    assert before.items() < checkout.stamps("results/shards/*/*").items()
    extended = checkout.newest_regret_table()
    study(checkout, "ucb", runs=12)
    assert checkout.simulated_by(*TABLES) == []

    shutil.rmtree(checkout.root / "results")
    study(checkout, "ucb", runs=55)
    assert checkout.simulated_by(*TABLES) == runs_of("ucb", range(55))
    assert checkout.newest_regret_table() == extended


def test_a_lone_job_takes_every_core_and_many_take_one(checkout):
    for runs, threads in ((1, "4"), (1000, "1")):
        study(checkout, "{name: ucb, interpreted: true}", runs)
        output = checkout.snakemake(*TABLES, "--dry-run", "--printshellcmds", cores=4)
        assert set(re.findall(r"results/build/simulate/\w+ (\d+) >", output)) == {threads}


def test_the_slurm_profile_groups_every_rule_but_the_last(checkout):
    profile = YAML(typ="safe").load(ROOT / "profiles/slurm/config.yaml")
    rules = re.findall(
        r"^rule (\w+):", "".join(map(Path.read_text, ROOT.glob("workflow/*/*.smk"))), re.M
    )
    assert set(profile["groups"]) == set(rules) >= set(profile["set-resources"])
    study(checkout, "{name: ucb, c: 3}")
    assert "Group job" in checkout.snakemake("--profile", "profiles/slurm", "--dry-run")


def test_one_more_policy_simulates_only_itself(checkout):
    study(checkout, "[ucb, {name: sparse-ucb, c: [4, 0.5]}]")
    assert checkout.simulated_by(*TABLES) == runs_of("sparse-ucb", range(30))
    assert "sparse-ucb(c=0.5)" in checkout.newest_regret_table()


def test_editing_a_policy_redoes_it_alone(checkout, first_run):
    checkout.edit(f"{POLICIES}/sparse_ucb.py", "game.size[K] < p.s", "game.size[K] < 1")
    assert checkout.simulated_by(*TABLES) == runs_of("sparse-ucb", range(30))
    assert checkout.newest_regret_table() != first_run[1]


def test_editing_a_helper_redoes_its_importers_with_the_new_code(checkout):
    checkout.write(f"{POLICIES}/_helper.py", "def favourite():\n    return 0\n")
    checkout.write(
        f"{POLICIES}/stubborn.py",
        "from . import _helper\nfrom sparse_bandits.contract import pull\n\n"
        "def choose(t, game, p):\n    return pull(_helper.favourite())\n",
    )
    study(checkout, "[ucb, stubborn]")
    assert checkout.simulated_by(*TABLES) == runs_of("stubborn", range(30))
    before = checkout.newest_regret_table()
    checkout.edit(f"{POLICIES}/_helper.py", "return 0", "return 1 + 0")
    assert checkout.simulated_by(*TABLES) == runs_of("stubborn", range(30))
    assert checkout.newest_regret_table() != before


@pytest.mark.parametrize("damage", ["truncated", "deleted"])
def test_a_lost_shard_is_named_and_redone(checkout, first_run, damage):
    shard = min(checkout.root.glob("results/shards/*/0-25.npz"))
    if damage == "truncated":
        shard.write_bytes(shard.read_bytes()[:-100])
    else:
        shard.unlink()
    played = checkout.simulated_by(*TABLES)
    assert f"{shard.parent.name}/0-25.npz is" in checkout.output
    assert len({policy for policy, _ in played}) == 1
    assert [run for _, run in played] == list(range(25))
    assert checkout.newest_regret_table() == first_run[1]


def test_a_cell_over_its_budget_says_so_and_the_others_are_kept(checkout):
    study(checkout, "[{name: sparse-ucb, s: 3}, {name: ucb, c: 1}]\nmax_decisions: 9000")
    output = checkout.snakemake(*TABLES, succeeds=False)
    assert "sparse-ucb(s=3) used its budget of 9,000 decisions" in output
    study(checkout, "[{name: sparse-ucb, s: 3}, {name: ucb, c: 1}]")
    assert checkout.simulated_by(*TABLES) == runs_of("sparse-ucb", range(30))


def test_quick_cells_share_a_job_and_a_failed_cell_spares_its_companions(checkout):
    grid = "[{name: sparse-ucb, s: 3}, {name: ucb, c: [" + ", ".join(map(str, range(1, 18))) + "]}]"
    study(checkout, f"{grid}\nmax_decisions: 9000", runs=1)
    output = checkout.snakemake(*TABLES, succeeds=False)
    assert "and 17 more of tiny" in output
    assert "sparse-ucb(s=3) on means=(0.9 0.5 0), runs 0 to 0: sparse-ucb(s=3) used" in output
    study(checkout, grid, runs=1)
    assert checkout.simulated_by(*TABLES) == [("sparse-ucb", 0)]


def test_a_policy_file_is_redone_when_edited_and_its_fault_names_it(checkout):
    shutil.copy(ROOT / "examples/my_policy.py", checkout.root / "config/studies")
    study(checkout, "[ucb, {name: my_policy.py, interpreted: true}]", runs=1)
    assert checkout.simulated_by(*TABLES) == [("my_policy.py", 0)]
    checkout.edit("config/studies/my_policy.py", "1 + t / n", "1 + t / m")
    output = checkout.snakemake(*TABLES, succeeds=False)
    assert "my_policy.py, line 15: NameError: name 'm' is not defined" in output

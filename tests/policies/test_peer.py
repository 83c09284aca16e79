"""Mean regret agrees with an independent simulator's; see data/README.md."""

import json
from math import hypot

import pytest
from checkout import ROOT
from scipy.stats import sem

import sparse_bandits as sb

CASES = json.loads((ROOT / "tests/data/smpybandits_regret.json").read_text())


@pytest.mark.parametrize("case", CASES, ids="{0[policy]}-s{0[s]}-gap{0[gap]}".format)
def test_mean_regret_is_within_four_standard_errors(case):
    problem = sb.Problem.two_level(*(case[key] for key in ("d", "s", "best", "gap", "sigma")))
    policy = sb.policy(case["policy"], c=case["c"])
    regret = sb.simulate(problem, policy, case["horizon"], runs=400).regret[:, -1]
    assert abs(regret.mean() - case["mean"]) < 4 * hypot(sem(regret), case["se"])

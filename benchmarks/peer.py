"""Time one run of SMPyBandits, configured as our algorithms, in that package's environment.

It reads [policy, family, means, sigma, rounds, warm_start] as JSON, and prints [seconds, regret].
It times only the choices, the draws and the updates, and none of SMPyBandits' own book-keeping.
If `warm_start`, each arm is pulled once beforehand.
"""

import json
import sys
from contextlib import redirect_stdout
from functools import partial
from time import process_time

with redirect_stdout(sys.stderr):
    from SMPyBandits.Arms import Bernoulli, UnboundedGaussian
    from SMPyBandits.Policies import IMED, MOSSH, SparseWrapper, Thompson, UCBalpha, klUCB

name, family, means, sigma, rounds, warm_start = json.load(sys.stdin)
law = Bernoulli if family == "bernoulli" else partial(UnboundedGaussian, sigma=sigma)
arms = [law(mean) for mean in means]
ucb = partial(UCBalpha, alpha=8)  # its bonus is sqrt(alpha log t / (2 N))
policy = {
    "ucb": ucb,
    # No setting of the peer's class SparseUCB is the paper's algorithm.
    "sparse-ucb": partial(
        SparseWrapper,
        sparsity=sum(mean > 0 for mean in means),
        alpha=4,
        use_ucb_for_set_J=True,
        use_ucb_for_set_K=True,
        policy=ucb,
    ),
    # These are for Bernoulli rewards.
    "imed": IMED,
    "kl-ucb": klUCB,
    "moss": partial(MOSSH, horizon=10**7),
    "thompson-lazy": Thompson,
}[name](len(arms))
policy.startGame()
for arm in range(len(arms) if warm_start else 0):
    policy.getReward(arm, arms[arm].draw(0))
start = process_time()
for t in range(rounds):
    arm = policy.choice()
    policy.getReward(arm, arms[arm].draw(t))
seconds, best = process_time() - start, max(means)
print(json.dumps([seconds, float(policy.pulls @ [best - mean for mean in means])]))

"""Times one run of SMPyBandits, set to the paper's algorithms. It runs in the peer's environment.

Reads [policy, means, sigma, rounds] as JSON, and prints [seconds, regret]. Only the choices, the
draws and the updates are timed: none of the peer's own book-keeping.
"""

import json
import sys
from contextlib import redirect_stdout
from functools import partial
from time import process_time

with redirect_stdout(sys.stderr):
    from SMPyBandits.Arms import UnboundedGaussian
    from SMPyBandits.Policies import SparseWrapper, UCBalpha

name, means, sigma, rounds = json.load(sys.stdin)
arms = [UnboundedGaussian(mean, sigma=sigma) for mean in means]
ucb = partial(UCBalpha, alpha=8)  # its bonus is sqrt(alpha log t / (2 N))
if name == "ucb":
    policy = ucb(len(arms))
else:
    # No setting of the peer's class SparseUCB is the paper's algorithm.
    s = sum(mean > 0 for mean in means)
    policy = SparseWrapper(
        len(arms), s, alpha=4, use_ucb_for_set_J=True, use_ucb_for_set_K=True, policy=ucb
    )
policy.startGame()
start = process_time()
for t in range(rounds):
    arm = policy.choice()
    policy.getReward(arm, arms[arm].draw(t))
seconds = process_time() - start
print(json.dumps([seconds, float(policy.pulls @ [max(means) - mean for mean in means])]))

"""Time an agent's round as d grows. Usage: python -m benchmarks.agent [POLICY ...]"""

import sys
from collections import deque
from time import process_time

import numpy as np

import sparse_bandits as sb

POLICIES = ("ucb", "kl-ucb", "moss", "imed", "ada-imed", "sparse-ucb", "thompson-lazy")
SIZES = 100, 10_000
ROUNDS, HISTORY, DELAY, GOOD = 3000, 20, 50, 10


def seconds(policy: str, family: str, d: int, start: str) -> float:
    """Return the mean time of a round, over the first rounds after every arm has a reward."""
    rng = np.random.default_rng(0)
    means = np.append(np.linspace(0.9, 0.7, GOOD), rng.uniform(0, 0.3, d - GOOD))

    def rewards(arms, n=1):
        if family == "bernoulli":
            return rng.binomial(n, means[arms])
        return rng.normal(n * means[arms], 0.5 * n**0.5)

    agent = sb.agent(policy, d, GOOD, threshold=0.5, family=family, horizon=1e7)
    if start == "afresh":
        for _ in range(d):
            arm = agent.choose()
            agent.observe(arm, rewards(arm))
    else:
        agent.observe_counts(rewards(np.arange(d), HISTORY), [HISTORY] * d)
    waiting = deque(agent.choose_many(DELAY * (start == "late")))
    began = process_time()
    for _ in range(ROUNDS):
        waiting += agent.choose_many(1) if start == "late" else [agent.choose()]
        arm = waiting.popleft()
        agent.observe(arm, rewards(arm))
    return (process_time() - began) / ROUNDS


if __name__ == "__main__":
    for policy in sys.argv[1:] or POLICIES:
        for family in ("gaussian", "bernoulli"):
            cells = []
            for start in ("afresh", "history", "late"):
                few, many = (seconds(policy, family, d, start) for d in SIZES)
                cells.append(f"{start} {many * 1e3:.2f} ms, {many / few:.1f} times")
            print(f"{policy:14}{family:11}{'; '.join(cells)}", flush=True)

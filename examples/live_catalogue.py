"""Run an agent on a live catalogue. Usage: python live_catalogue.py [ITEMS [VISITS_A_DAY]]

The script first simulates the policy on past counts, then serves ten days of visits. Clicks come
late and out of order, and the service restarts every night.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sparse_bandits as sb

DAYS = 10


def main(items: int = 1000, visits: int = 3000) -> None:
    # These stand in for each item's true click rate, and for the counts in your logs.
    world = np.random.default_rng(0)
    rates = world.beta(1, 9, items)
    trials = world.integers(1, 20, items)
    successes = world.binomial(trials, rates)

    past = sb.Problem.from_counts(successes + 1, trials + 2)  # smoothed, as the trials are few
    for batch in (visits // 10, visits):
        runs = sb.simulate(past, "ada-imed", DAYS * visits, runs=3, batch=batch)
        print(f"simulation in batches of {batch}: regret {runs.regret[:, -1].mean():.0f}")

    with TemporaryDirectory() as folder:
        path = Path(folder, "shop.agent")
        agent = sb.agent("ada-imed", d=items, family="bernoulli")
        agent.observe_counts(successes, trials)
        agent.save(path)

        unreported: list[int] = []
        for day in range(1, DAYS + 1):
            agent = sb.load_agent(path)
            shown = agent.choose_many(visits)
            unreported = world.permutation(unreported + shown).tolist()
            while len(unreported) > visits // 5:  # the rest are reported on a later day
                item = unreported.pop()
                agent.observe(item, world.random() < rates[item])  # no click is a reward of 0
            agent.save(path)
            print(f"day {day}: rate {rates[shown].mean():.3f}, {agent.pending.sum()} pending")
    print(f"the mean item's rate is {rates.mean():.3f}, and the best's {rates.max():.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

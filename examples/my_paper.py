"""Compare a new policy with two rivals in three settings, and save a figure and a table."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import sparse_bandits as sb


def main(horizon=1e5, runs=50):
    mine = Path(__file__).with_name("my_policy.py")
    policies = {
        "Ours, $c = 2$": sb.policy(mine, c=2),
        r"Ours, given $\sigma / 2$": sb.policy(mine, c=2, sigma=0.25),
        "UCB": "ucb",
        "SparseUCB": "sparse-ucb",
    }
    means = [0.9, 0.6, 0.6] + [0] * 12
    worlds = {
        "Gaussian": (sb.Problem(means), 1),
        "Heavy tails": (sb.Problem(means, family="student-t", df=3), 1),
        "Batches of 100": (sb.Problem(means), 100),
    }
    figure, panels = plt.subplots(1, 3, figsize=(9, 3), sharey=True, layout="constrained")
    tables = {}
    for ax, (world, (problem, batch)) in zip(panels, worlds.items(), strict=True):
        results = {
            label: sb.simulate(problem, policy, horizon, runs=runs, batch=batch)
            for label, policy in policies.items()
        }
        sb.plot(results, ax, bands="quantiles").set_title(world)
        tables[world] = sb.table(results).set_index("policy")
    for ax in panels[1:]:
        ax.get_legend().remove()
        ax.label_outer()
    figure.savefig("regret.pdf")
    pd.concat(tables, names=["world"]).to_csv("regret.csv")


if __name__ == "__main__":
    main()

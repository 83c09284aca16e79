"""Time a round with batched feedback on the real catalogues.

Usage: python -m benchmarks.batch_rounds [--goodbooks]
"""

import sys
from time import process_time

import sparse_bandits as sb
from benchmarks.catalogues import real_catalogues
from sparse_bandits._families.family import Floats

HORIZON, BATCH = 10**6, 1000


def seconds(rates: Floats, policy: str) -> float:
    problem = sb.Problem(rates, family="bernoulli")
    sb.simulate(problem, policy, 1, runs=1, batch=BATCH)  # compiling is not timed
    start = process_time()
    sb.simulate(problem, policy, HORIZON, runs=1, batch=BATCH)
    return (process_time() - start) / HORIZON


if __name__ == "__main__":
    catalogues = real_catalogues(goodbooks="--goodbooks" in sys.argv)
    print("policy", *catalogues, sep="; ")
    for policy in ("ucb", "imed", "ada-imed", "thompson-lazy"):
        times = (seconds(problem.means, policy) for problem in catalogues.values())
        print(policy, *(f"{time * 1e6:.1f} µs" for time in times), sep="; ", flush=True)

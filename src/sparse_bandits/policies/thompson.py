"""Thompson sampling (Thompson, 1933), with a flat prior on each mean."""

from math import inf, sqrt

from sparse_bandits.contract import BERNOULLI, POISSON, Game, Move, Told, is_in, pull

NEEDS = ("rng",)


def draw(arm: int, game: Game, p: Told) -> float:
    mean, n = game.means[arm], game.pulls[arm]
    if p.family == BERNOULLI:
        return float(game.rng.beta(1 + n * mean, 1 + n * (1 - mean)))
    if p.family == POISSON:
        return float(game.rng.standard_gamma(1 + n * mean) / n)
    return float(mean + p.sigma / sqrt(n) * game.rng.standard_normal())


def pick(among: int, t: int, game: Game, p: Told) -> Move:
    best, highest = -1, -inf
    for arm in range(p.d):
        drawn = draw(arm, game, p) if is_in(among, arm, game) else -inf
        if drawn > highest:
            best, highest = arm, drawn
    return pull(best)

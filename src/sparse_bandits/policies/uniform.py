"""Uniform play: an arm at random in every round."""

from sparse_bandits.contract import Game, Move, Told, pull

PHASES = ("uniform",)
NEEDS = ("rng",)


def choose(t: int, game: Game, p: Told) -> Move:
    return pull(int(game.rng.random() * p.d))

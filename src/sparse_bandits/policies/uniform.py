"""Uniform play pulls each arm with probability 1/d in every round. It serves as a control."""

from sparse_bandits.contract import Game, Move, Told, pull

PHASES = ("uniform",)
NEEDS = ("rng",)


def choose(t: int, game: Game, p: Told) -> Move:
    return pull(int(game.rng.random() * p.d))

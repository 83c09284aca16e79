"""Explore at random, with a falling probability. This policy has state and a random stream."""

from sparse_bandits.contract import Game, Move, Told, highest_index, pull

PHASES = ("explore", "exploit")
NEEDS = ("rng",)


class Parameters(Told):
    rate: float = 5.0


class Memory:
    next_arm: int = 0


def choose(t: int, game: Game[Memory], p: Parameters) -> Move:
    if game.rng.random() < p.rate * p.d / t:
        game.memory.next_arm = (game.memory.next_arm + 1) % p.d
        return pull(game.memory.next_arm, phase=0)
    return highest_index(phase=1)  # the index is the mean unless the file defines one

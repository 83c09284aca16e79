"""This module turns a move into an arm by scanning every arm, which works for any policy."""

from math import inf, isnan

from sparse_bandits._engine.loading.errors import EMPTY_SET, NAN_INDEX, BadMoveError, NaNIndexError
from sparse_bandits._engine.state import calls
from sparse_bandits._engine.state.run import Run
from sparse_bandits.contract import ASK, HIGHEST_INDEX, LEAST_PULLED, NAMED, Move, in_phase


def next_move(run: Run, t: int) -> Move:
    move = calls.choose(run, t)
    if run.traits.asks and move.kind == ASK:
        move = in_phase(calls.pick(run, move.among, t), move.phase)
    if not 0 <= move.phase < run.ledger.pulls.shape[1]:
        raise BadMoveError("the policy named a phase that is not in its PHASES")
    return move


def scanned_arm(run: Run, move: Move, t: int) -> int:
    if move.kind == NAMED:
        if not 0 <= move.arm < run.d:
            raise BadMoveError("the policy named an arm outside 0 to d - 1")
        return move.arm
    if move.kind == HIGHEST_INDEX:
        score_by_index(run, move, t)
    elif move.kind == LEAST_PULLED:
        for arm in range(run.d):
            run.scores[arm] = -run.game.pulls[arm] if is_eligible(run, move, arm) else -inf
    else:
        raise BadMoveError(
            "least_evidence needs a CONTEST, and ask_inner a parameter `inner: Inner`"
        )
    best = leader(run)
    return best if best >= 0 else first_eligible(run, move)


def score(run: Run, move: Move, arm: int, t: int) -> float:
    # The index is computed whether it is needed or not, which compiles to vector instructions.
    n = run.game.pulls[arm]
    index = calls.index(run, run.game.means[arm], max(n, 1), t)
    return (index if n > 0 else inf) if is_eligible(run, move, arm) else -inf


def score_by_index(run: Run, move: Move, t: int) -> None:
    any_nan = False
    for arm in range(run.d):
        run.scores[arm] = arm_score = score(run, move, arm, t)
        any_nan |= isnan(arm_score)
    if any_nan:
        raise NaNIndexError(NAN_INDEX)


def leader(run: Run) -> int:
    """Return the first arm of highest score, or -1 if every score is minus infinity."""
    best, highest = -1, -inf
    for arm in range(run.d):
        arm_score = run.scores[arm]
        best = arm if arm_score > highest else best
        highest = arm_score if arm_score > highest else highest
    return best


def first_eligible(run: Run, move: Move) -> int:
    for arm in range(run.d):
        if is_eligible(run, move, arm):
            return arm
    raise BadMoveError(EMPTY_SET)


def is_eligible(run: Run, move: Move, arm: int) -> bool:
    sets: int = run.game.sets[arm] if run.traits.set_count else 0
    return sets & (move.among | move.but) == move.among

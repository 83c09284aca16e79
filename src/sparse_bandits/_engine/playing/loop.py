"""This module has the main loop, in which each decision pulls one arm one or more times."""

from math import nan

from sparse_bandits._engine.playing.leaps import hold_leader, leap_on_promise
from sparse_bandits._engine.selection.contests import contested_arm, count_merit
from sparse_bandits._engine.selection.leaders import (
    leading_arm,
    least_pulled_arm,
    note_leader_pulled,
    note_pulled,
)
from sparse_bandits._engine.selection.moves import next_move, scanned_arm
from sparse_bandits._engine.selection.sets import refresh_sets
from sparse_bandits._engine.state import calls
from sparse_bandits._engine.state.pool import raise_pulls
from sparse_bandits._engine.state.rewards import SKIPS
from sparse_bandits._engine.state.run import Ledger, Run, by_reference
from sparse_bandits._engine.state.slots import family
from sparse_bandits.contract import HIGHEST_INDEX, LEAST_EVIDENCE, LEAST_PULLED, Move

# Compiled code cannot be interrupted, so it returns after drawing about this many rewards.
DRAWS_PER_CALL = 2**20


def play(state: Run, decisions: int) -> bool:
    """Make at most this many more decisions, and return whether the run has ended."""
    run = by_reference(state)
    clock, ledger = run.clock, run.ledger
    last = ledger.times[-1] if SKIPS else clock.t + DRAWS_PER_CALL
    for _ in range(decisions):
        checkpoint = ledger.times[clock.checkpoint]
        decide_and_pull(run, clock.t, min(checkpoint, last) - clock.t + 1)
        if clock.t > checkpoint:
            record_regret(ledger, clock.checkpoint)
            clock.checkpoint += 1
            if clock.checkpoint == len(ledger.times):
                return True
        if clock.t > last:
            break
    return False


def decide_and_pull(run: Run, t: int, most: int) -> None:
    leaping = run.growth > 0  # stepping relies on no promise
    refresh_sets(run, t)
    move = next_move(run, t)

    if run.traits.holds_index and leaping and move.kind == HIGHEST_INDEX:
        arm, rival = leading_arm(run, move, t)
        hold_leader(run, move, arm, rival, t, most)
        record_pulls(run, arm, move.phase)
        note_leader_pulled(run, move, arm, run.clock.t)
    else:
        by_tournament = (
            (run.traits.holds_index or run.traits.tracks_sets)
            and leaping
            and move.kind == LEAST_PULLED
        )
        arm = least_pulled_arm(run, move) if by_tournament else arm_of(run, move, t)
        reward = pull_chosen_arm(run, move, arm, t, most)
        record_pulls(run, arm, move.phase)
        if run.traits.observes:
            calls.observe(run, arm, reward)
        note_pulled(run, arm)


def arm_of(run: Run, move: Move, t: int) -> int:
    if run.traits.contests and move.kind == LEAST_EVIDENCE:
        return contested_arm(run, move, t)
    return scanned_arm(run, move, t)


def pull_chosen_arm(run: Run, move: Move, arm: int, t: int, most: int) -> float:
    """Pull the arm, and return the reward, or NaN after a leap."""
    stream, reward = run.streams[arm], nan
    # Most arms are left after one pull, so try a leap only for a repeat or the most pulled arm.
    likely = arm == run.clock.last_arm or 2 * stream.n > t
    if run.traits.promises and run.growth > 0 and likely:
        leap_on_promise(run, move, arm, t, most)
    if stream.n == run.game.pulls[arm]:
        reward = family.pull_once(stream)
        trace_round(run, t, arm, reward, move.phase)
    return reward


def trace_round(run: Run, t: int, arm: int, reward: float, phase: int) -> None:
    ledger = run.ledger
    if t <= len(ledger.traced_arms):
        ledger.traced_arms[t - 1] = run.order[arm]
        ledger.traced_rewards[t - 1] = reward
        ledger.traced_phases[t - 1] = phase


def record_pulls(run: Run, arm: int, phase: int) -> None:
    stream, clock = run.streams[arm], run.clock
    pulled = stream.n - run.game.pulls[arm]
    set_arm(run, arm, stream.n, family.empirical_mean(stream))
    run.ledger.pulls[arm, phase] += pulled
    clock.t, clock.last_arm = clock.t + pulled, arm
    clock.decisions += 1


def set_arm(run: Run, arm: int, n: int, mean: float) -> None:
    count_merit(run, arm, n, mean)
    if run.traits.offsets:
        raise_pulls(run.pool, run.game.pulls[arm], n)
    run.game.pulls[arm], run.game.means[arm] = n, mean


def record_regret(ledger: Ledger, checkpoint: int) -> None:
    # A running sum would let the length of leaps affect the rounding, so use the counts.
    arms, phases = ledger.pulls.shape
    for arm in range(arms):
        for phase in range(phases):
            ledger.regret[checkpoint, phase] += ledger.gaps[arm] * ledger.pulls[arm, phase]

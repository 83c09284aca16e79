"""The loop over decisions. It is compiled once for each policy, which takes the place of `rule`."""

from sparse_bandits._engine.leaps import leap
from sparse_bandits._engine.moves import arm_of
from sparse_bandits._engine.sets import place_pulled_arm, refresh_sets
from sparse_bandits._engine.state import Ledger, Run
from sparse_bandits._rewards import empirical_mean, pull_once
from sparse_bandits.contract import Move
from sparse_bandits.policies import _defaults as rule


def play(run: Run, decisions: int) -> bool:
    """Go on for at most this many decisions; return whether the run has ended."""
    clock, ledger = run.clock, run.ledger
    for _ in range(decisions):
        checkpoint = ledger.times[clock.checkpoint]
        decide_and_pull(run, clock.t, checkpoint - clock.t + 1)
        if clock.t > checkpoint:
            record_regret(ledger, clock.checkpoint)
            clock.checkpoint += 1
            if clock.checkpoint == len(ledger.times):
                return True
    return False


def decide(run: Run, t: int) -> tuple[Move, int]:
    refresh_sets(run, t)
    move = rule.choose(t, run.game, run.p)
    return move, arm_of(run, move, t)


def decide_and_pull(run: Run, t: int, most: int) -> None:
    move, arm = decide(run, t)
    stream, ledger, clock = run.streams[arm], run.ledger, run.clock

    # Most arms are dropped after one pull: only a repeat or the favourite is worth a promise.
    likely_held = arm == clock.last_arm or 2 * stream.n > t
    pulled = leap(run, move, arm, t, most) if run.growth > 0 and likely_held else 0
    if pulled == 0:
        pulled, reward = 1, pull_once(stream)
        if t <= len(ledger.traced_arms):
            ledger.traced_arms[t - 1] = run.order[arm]
            ledger.traced_rewards[t - 1] = reward
            ledger.traced_phases[t - 1] = move.phase

    run.game.pulls[arm], run.game.means[arm] = stream.n, empirical_mean(stream)
    ledger.pulls[arm, move.phase] += pulled
    clock.t, clock.last_arm = t + pulled, arm
    clock.decisions += 1
    place_pulled_arm(run, arm, clock.t)


def record_regret(ledger: Ledger, checkpoint: int) -> None:
    # From the counts, not a running sum, so that the length of leaps cannot affect the rounding.
    arms, phases = ledger.pulls.shape
    for arm in range(arms):
        for phase in range(phases):
            ledger.regret[checkpoint, phase] += ledger.gaps[arm] * ledger.pulls[arm, phase]

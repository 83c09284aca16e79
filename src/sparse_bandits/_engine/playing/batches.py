"""This module has the loop for delayed feedback, in which rewards come after each batch."""

from sparse_bandits._engine.playing.loop import record_regret, trace_round
from sparse_bandits._engine.playing.pending import count_pull, decide, record_reward
from sparse_bandits._engine.state.run import Run, by_reference
from sparse_bandits._engine.state.slots import family


def play(state: Run, decisions: int) -> bool:
    """Play at most this many more rounds, and return whether the run has ended."""
    run = by_reference(state)
    clock, ledger, feedback = run.clock, run.ledger, run.feedback
    size = len(feedback.arms)
    for _ in range(decisions):
        t = clock.t
        arm, phase = decide(run)
        count_pull(run, arm)
        place, reward = (t - 1) % size, family.pull_once(run.streams[arm])
        feedback.arms[place], feedback.rewards[place] = arm, reward
        trace_round(run, t, arm, reward, phase)
        ledger.pulls[arm, phase] += 1
        clock.decisions += 1
        for due in range(size if place == size - 1 else 0):
            record_reward(run, feedback.arms[due], feedback.rewards[due])
        if t == ledger.times[clock.checkpoint]:
            record_regret(ledger, clock.checkpoint)
            clock.checkpoint += 1
            if clock.checkpoint == len(ledger.times):
                return True
    return False

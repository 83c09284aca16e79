"""Sharing runs among threads changes no result, and keeps errors and Ctrl-C prompt."""

import signal
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sparse_bandits as sb
from sparse_bandits._engine.driver import play_runs
from sparse_bandits._engine.state.run import Setup


@pytest.mark.parametrize("name", ["sparse-ucb", "thompson"])
def test_threads_change_no_number(name):
    problem = sb.Problem.two_level(20, 3, 0.9, 0.3)
    one, five = (sb.simulate(problem, name, 5000, runs=203, cores=cores) for cores in (1, 5))
    assert_array_equal(one.regret_by_phase, five.regret_by_phase)
    assert_array_equal(one.pulls_by_phase, five.pulls_by_phase)


def test_threads_report_the_first_run_that_fails():
    with pytest.raises(RuntimeError, match=r"in run 0\."):
        sb.simulate(sb.Problem([1, 1]), "sparse-ucb", 1e12, runs=50, max_decisions=1e4, cores=4)


def test_ctrl_c_stops_every_thread():
    """Left alone, these runs would take hours."""
    setup = Setup(sb.Problem([1, 0]), sb.policy("uniform"), np.array([10**12]), growth=0)
    players = set()

    def press_ctrl_c_once_both_play(_):
        if len(players) == 1 and threading.current_thread() not in players:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        players.add(threading.current_thread())

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        play_runs(setup, 0, range(4), 10**12, 2, press_ctrl_c_once_both_play)
    signal.signal(signal.SIGINT, previous)
    for player in players:
        player.join(60)
    assert [player.is_alive() for player in players] == [False, False]

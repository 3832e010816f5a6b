"""The scenario of Model-Based Machine Learning, section 3.5, as the manual plots it."""

import runpy
import statistics

from harness import PROGRAM, ROOT

PLOT = runpy.run_path(str(ROOT / "scripts" / "plot_improving_player.py"))


def late_shortfall(tau):
    """How far the rating lags, and its sigma, once the last step has had time to show."""
    late = [e for e in PLOT["follow"](PROGRAM, tau) if e.match > 0.875 * PLOT["MATCHES"]]
    assert {estimate.true_skill for estimate in late} == {140}
    return statistics.mean(e.true_skill - e.mu for e in late), late[-1].sigma


def test_without_drift_he_is_stuck_and_the_model_is_sure_of_it():
    shortfall, sigma = late_shortfall(0)
    assert shortfall > 10
    assert shortfall > 10 * sigma


def test_with_drift_he_is_tracked():
    shortfall, sigma = late_shortfall(PLOT["DRIFT"])
    assert abs(shortfall) < 2 * sigma < 6

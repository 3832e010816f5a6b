"""The TeamSkill variants against log losses from two separate implementations."""

import json

import pytest
from harness import shared_file, teamskill

# k1, k2, the whole team, allk, allk-ev, allk-ls, and allk-ev with subgroups started from members.
LOG_LOSS = {
    ("cwl", "elo"): [0.6832, 0.6697, 0.6727, 0.6700, 0.6688, 0.6735, 0.6687],
    ("cwl", "glicko"): [0.6713, 0.6755, 0.6784, 0.6696, 0.6688, 0.6814, 0.6665],
    ("cwl", "trueskill"): [0.6863, 0.6765, 0.7024, 0.6778, 0.6737, 0.7067, 0.6738],
    ("csgo_hltv", "elo"): [0.6177, 0.6430, 0.6693, 0.6569, 0.6391, 0.6685, 0.6173],
    ("csgo_hltv", "glicko"): [0.6199, 0.6398, 0.6491, 0.6390, 0.6302, 0.6461, 0.6203],
    ("csgo_hltv", "trueskill"): [0.6360, 0.6363, 0.6689, 0.6424, 0.6310, 0.6667, 0.6239],
}
SCORED = {"cwl": 2544, "csgo_hltv": 14687}


def backtest(data, learner, variants, *options):
    models = [word for variant in variants for word in ("-m", f"{learner}:{variant}")]
    protocol = ["--preset", "paper", "--warmup", "0.5", "--format", "json", *options]
    done = teamskill("backtest", shared_file(f"data/{data}.jsonl"), *models, *protocol)
    return json.loads(done.stdout)["models"]


@pytest.mark.parametrize(("data", "learner"), LOG_LOSS)
def test_log_loss_under_the_paper_preset(data, learner):
    scores = backtest(data, learner, ["k1", "k2", "k6", "allk", "allk-ev", "allk-ls"])
    scores += backtest(data, learner, ["allk-ev"], "--set", "subgroup_start=members")

    assert [score["matches"] for score in scores] == [SCORED[data]] * 7
    log_losses = [score["log_loss"] for score in scores]
    print(data, learner, *(f"{loss:.5f}" for loss in log_losses))
    assert log_losses == pytest.approx(LOG_LOSS[data, learner], abs=0.0003)

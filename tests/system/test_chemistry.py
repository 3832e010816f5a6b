"""The default model, untuned, on the real histories."""

import json

import pytest
from harness import shared_file, teamskill

PUBLISHED = ["trueskill", "glicko", "glicko2", "elo", "weng-lin", "trueskill:allk-ev"]


def backtest(name):
    models = [word for model in ["chemistry", *PUBLISHED] for word in ("-m", model)]
    path = shared_file(f"data/{name}")
    done = teamskill("backtest", path, *models, "--warmup", "0.5", "--format", "json")
    chemistry, *others = json.loads(done.stdout)["models"]
    return chemistry, others


@pytest.mark.parametrize(
    ("name", "log_loss_max", "is_large"),
    [
        ("cwl.jsonl", 0.655, False),
        ("csgo_hltv.jsonl", 0.587, True),
        ("beach_volleyball.jsonl", 0.551, True),
        ("football_international.csv", 0.480, True),
    ],
)
def test_beats_its_target_and_every_published_model(name, log_loss_max, is_large):
    chemistry, others = backtest(name)
    assert chemistry["log_loss"] <= log_loss_max
    assert chemistry["log_loss"] < min(other["log_loss"] for other in others)
    if is_large:
        assert chemistry["calibration_error"] < 0.02


def test_orders_races_better_than_trueskill():
    chemistry, (trueskill, *_) = backtest("formula1.jsonl")
    assert chemistry["pair_error"] < trueskill["pair_error"]

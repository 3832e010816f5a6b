"""The live scores are the backtest's, and `/metrics` is as Prometheus wants it."""

import json
import re

import pytest
from harness import ROOT, require_tool, run, teamskill, wait_until

SCORES = ("accuracy", "log_loss", "brier", "calibration_error", "pair_error")


def series(text):
    lines = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {name: float(value) for name, value in lines}


def backtest(history, *options):
    done = teamskill("backtest", "-", "--format", "json", *options, input=history)
    return json.loads(done.stdout)["models"]


def test_metrics_are_all_there_from_the_start_and_equal_the_backtest(serve):
    service = serve("-m", "trueskill", "--compare", "elo")
    at_start = service.request("/metrics")[1]
    history = teamskill("generate", "--matches", 1500, "--players", 100).stdout
    service.post_matches([*history.splitlines(), "{}"])
    rated = 'teamskill_matches_total{pool="matches",result="rated"} 1500'
    wait_until(lambda: rated in service.request("/metrics")[1], "the metrics to count the matches")
    text = service.request("/metrics")[1]

    assert series(text).keys() == series(at_start).keys()
    for model in backtest(history, "-m", "trueskill", "-m", "elo"):
        for score in SCORES:
            name = f'teamskill_{score}{{pool="matches",model="{model["model"]}"}}'
            assert series(text)[name] == pytest.approx(model[score])
    manual = (ROOT / "docs" / "records.md").read_text()
    assert [
        name for name in re.findall(r"# TYPE teamskill_(\w+)", text) if f"`{name}`" not in manual
    ] == []
    for page in (at_start, text):
        run(require_tool("promtool"), "check", "metrics", input=page)


def test_the_metrics_topic_covers_every_match_once(broker, serve, topic):
    history = teamskill("generate", "--matches", 2500, "--players", 100).stdout
    broker.produce(topic, history.splitlines())
    serve("-b", broker.address, "-t", topic, "-G", topic, "-m", "elo").wait_for_events(2500, topic)
    wait_until(
        lambda: any(window["to_seq"] == 2500 for window in broker.values(f"{topic}.metrics")),
        "the last window",
    )
    windows = broker.values(f"{topic}.metrics")
    [whole] = backtest(history, "-m", "elo")

    assert [seq for w in windows for seq in range(w["from_seq"], w["to_seq"] + 1)] == [
        *range(1, 2501)
    ]
    assert max(window["matches"] for window in windows) <= 1000
    total = sum(window["log_loss"] * window["scored"] for window in windows if window["scored"])
    assert total / whole["matches"] == pytest.approx(whole["log_loss"])

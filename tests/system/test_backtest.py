"""`backtest`, checked against scores worked out here from what `rate` prints."""

import html.parser
import json
import math
import os
import pty
import statistics
import subprocess
import time

import pytest
from harness import PROGRAM, as_lines, json_lines, teamskill

# With no draws, a rated record's win probability is the chance that the backtest scores.
MODEL = ["-m", "trueskill", "--set", "draw_probability=0"]


@pytest.fixture(scope="module")
def events():
    """Six events of 100 matches over ten days each. The odd ones are tournaments."""
    options = ["--scenario", "uniform", "--matches", 600, "--players", 16, "--team-size", 2]
    matches = json_lines(teamskill("generate", *options).stdout)
    for index, match in enumerate(matches):
        match["time"] = 1_700_000_000 + index * 8640
        event = index // 100
        match["tags"] = {"event": f"e{event}", "kind": "lan" if event % 2 else "scrim"}
    return matches


def backtest(matches, *options):
    done = teamskill("backtest", "-", "--format", "json", *options, input=as_lines(matches))
    return json.loads(done.stdout)["models"]


def winners_chances(matches, folder):
    rated = folder / "rated.jsonl"
    teamskill("rate", "-", *MODEL, "--order", "given", "--rated", rated, input=as_lines(matches))
    winners = (
        min(r["teams"], key=lambda team: team["rank"]) for r in json_lines(rated.read_text())
    )
    return [winner["win_probability"] for winner in winners]


def log_loss(chances):
    return pytest.approx(-statistics.mean(map(math.log, chances)), abs=1e-9)


def test_scores_follow_from_the_rated_records(events, tmp_path):
    chances = winners_chances(events, tmp_path)[300:]
    [scores] = backtest(events + events[:5], *MODEL, "--warmup", 0.5)
    ordered = sorted(chances, key=lambda chance: max(chance, 1 - chance))
    bins = [ordered[first : first + 30] for first in range(0, 300, 30)]
    gaps = [abs(statistics.mean(max(p, 1 - p) - (p > 0.5) for p in part)) for part in bins]

    assert (scores["model"], scores["matches"]) == ("trueskill", 300)
    assert scores["log_loss"] == log_loss(chances)
    assert scores["accuracy"] == pytest.approx(statistics.mean(p > 0.5 for p in chances))
    assert scores["pair_error"] == pytest.approx(1 - scores["accuracy"])
    assert scores["brier"] == pytest.approx(statistics.mean((1 - p) ** 2 for p in chances))
    assert scores["calibration_error"] == pytest.approx(statistics.mean(gaps))
    assert scores["close_accuracy"] == pytest.approx(statistics.mean(p > 0.5 for p in ordered[:60]))


def test_a_file_out_of_order_and_any_workers_give_the_same_scores(events, tmp_path):
    path = tmp_path / "reversed.jsonl"
    path.write_text(as_lines(events[::-1]))
    for options in ([], ["--events", "event", "--train-window", 20]):
        options += ["-m", "elo", "-m", "glicko:allk"]
        done = teamskill("backtest", path, "--format", "json", "--workers", 4, *options)
        assert json.loads(done.stdout)["models"] == backtest(events, "--workers", 1, *options)


def test_events_alone_change_no_score(events):
    [plain] = backtest(events, *MODEL, "--warmup", 0.25)
    [grouped] = backtest(events, *MODEL, "--warmup", 0.25, "--events", "event")
    sizes = [(event["event"], event["matches"]) for event in grouped.pop("events")]
    assert sizes == [("e1", 50), ("e2", 100), ("e3", 100), ("e4", 100), ("e5", 100)]
    assert grouped == plain


@pytest.mark.parametrize(
    ("options", "past"),
    [
        (["--train-window", 15], [(350, 500)]),
        (["--train-gap", 10], [(0, 400)]),
        (["--train-window", 30, "--train-gap", 5], [(200, 450)]),
        (["--train-only", "kind=lan"], [(100, 200), (300, 400)]),
    ],
)
def test_an_event_is_tested_after_just_the_chosen_past(events, tmp_path, options, past):
    [scores] = backtest(events, *MODEL, "--events", "event", "--test-only", "kind=lan", *options)
    history = [match for first, end in [*past, (500, 600)] for match in events[first:end]]
    assert [event["event"] for event in scores["events"]] == ["e1", "e3", "e5"]
    assert scores["events"][-1]["log_loss"] == log_loss(winners_chances(history, tmp_path)[-100:])


@pytest.mark.parametrize(
    ("options", "past"),
    [
        (["--freeze"], [(0, 500)]),
        (["--train-only", "kind=scrim"], [(0, 100), (200, 300), (400, 500)]),
    ],
)
def test_an_event_that_is_not_learned_is_forecast_from_its_start(events, tmp_path, options, past):
    [*_, last] = backtest(events[:505], *MODEL, "--events", "event", *options)[0]["events"]
    history = [match for first, end in past for match in events[first:end]]
    chances = [winners_chances([*history, match], tmp_path)[-1] for match in events[500:505]]
    assert last["log_loss"] == log_loss(chances)


def test_free_for_alls_have_only_a_pair_error():
    history = teamskill("generate", "--teams", 6, "--matches", 300, "--players", 30).stdout
    first, second = backtest(history.splitlines(), "-m", "trueskill", "-m", "elo")
    assert (first["matches"], first["accuracy"], first["log_loss"]) == (300, None, None)
    assert 0.1 < first["pair_error"] < 0.4
    gap = second["differences"]["pair_error"]
    assert gap["low"] < gap["value"] == second["pair_error"] - first["pair_error"] < gap["high"]


def test_the_table_tells_a_real_gain_from_noise(events):
    options = ["-m", "trueskill", "-m", "elo", "--set", "sigma=0.01"]
    table = teamskill("backtest", "-", *options, input=as_lines(events)).stdout
    assert "elo has the lowest log loss, and its lead over trueskill is more than noise" in table
    assert (
        "could be noise" in teamskill("backtest", "-", *options, input=as_lines(events[:9])).stdout
    )


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_shows_users_text_as_text(events, tmp_path):
    name = "</title><img src=x>"
    path = tmp_path / "<b>&.jsonl"
    path.write_text(as_lines(events).replace('"e3"', json.dumps(name)))
    report = tmp_path / "report.html"
    teamskill(
        "backtest", path, "-m", "elo", "-m", "glicko", "--events", "event", "--report", report
    )
    page = Page(report.read_text())
    assert page.tags.count("svg") == 5
    assert not {"img", "b", "script", "link"} & {*page.tags}
    assert not {"src", "href"} & page.attributes
    assert name in page.text
    assert path.name in page.text


@pytest.mark.parametrize("ranks", [[(1, 2)], [(1, 1)], [(1, 2, 3)], [(1, 1), (1, 2), (1, 2, 3)]])
def test_the_smallest_histories_still_give_a_report(ranks):
    matches = [
        {"teams": [{"players": [index], "rank": rank} for index, rank in enumerate(match)]}
        for match in ranks
    ]
    options = ["-m", "elo", "-m", "glicko", "--report", "-"]
    page = teamskill("backtest", "-", *options, input=as_lines(matches)).stdout
    assert page.rstrip().endswith("</html>")
    assert "nan" not in page.lower()


def test_a_slow_run_shows_progress_on_a_terminal(events):
    screen, terminal = pty.openpty()
    command = [PROGRAM, "backtest", "-", *MODEL]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": terminal}
    with subprocess.Popen(command, text=True, **pipes) as process:
        os.close(terminal)
        # This is more than a pipe holds, so the run has begun by the time that it is written.
        process.stdin.write(as_lines(events * 3))
        process.stdin.flush()
        time.sleep(0.5)
        process.communicate(as_lines(events))
    assert b"Backtesting" in os.read(screen, 4096)
    os.close(screen)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--warmup", 1], 2, "--warmup"),
        (["--freeze"], 2, "need --events"),
        (["--train-only", "kind"], 2, "TAG=VALUE"),
        (["--events", "evnet"], 1, 'the tag "evnet"'),
        (["--train-only", "kind=LAN"], 1, 'the value "LAN"'),
    ],
)
def test_a_mistake_gets_a_clear_line(events, options, status, words):
    done = teamskill("backtest", "-", *MODEL, *options, input=as_lines(events), check=False)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr

"""`tune`: the fit, the gain that it reports and the file that it writes."""

import json
import tomllib

import pytest
from harness import as_lines, json_lines, teamskill


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    path = tmp_path_factory.mktemp("tune") / "history.jsonl"
    path.write_text(teamskill("generate", "--matches", "1000", "--players", "200").stdout)
    return path


def tune(history, output, *options):
    done = teamskill("tune", history, "-o", output, "--format", "json", "--steps", "8", *options)
    return json.loads(done.stdout)


def held_out_log_loss(history, *options):
    done = teamskill("backtest", history, "--warmup", "0.7", "--format", "json", *options)
    return json.loads(done.stdout)["models"][0]["log_loss"]


@pytest.mark.parametrize(
    "model", ["chemistry", "trueskill", "glicko", "glicko2", "elo", "weng-lin", "elo:allk"]
)
def test_a_backtest_of_the_file_confirms_the_report(history, tmp_path, model):
    config = tmp_path / "tuned.toml"
    report = tune(history, config, "-m", model)
    assert report["held_out_matches"] == 300
    assert held_out_log_loss(history, "-m", model) == pytest.approx(report["before"]["log_loss"])
    written = report["after" if report["gained"] else "before"]
    assert held_out_log_loss(history, "-c", config) == pytest.approx(written["log_loss"])
    assert teamskill("rate", history, "-c", config).stdout


def test_repairs_a_bad_start_and_holds_what_is_set(history, tmp_path):
    start = tmp_path / "start.toml"
    start.write_text('model = "trueskill"\n[parameters]\nbeta = 1\n')
    report = tune(history, tmp_path / "tuned.toml", "-c", start, "--set", "tau=0.25")
    assert report["after"]["log_loss"] < report["before"]["log_loss"] - 0.05
    parameters = tomllib.loads((tmp_path / "tuned.toml").read_text())["parameters"]
    assert parameters["beta"] > 3
    assert parameters["tau"] == 0.25


def test_the_fit_sees_neither_the_held_out_results_nor_the_worker_count(history, tmp_path):
    events = json_lines(history.read_text())
    for event in events[700:]:
        first, second = event["teams"]
        first["rank"], second["rank"] = second["rank"], first["rank"]
    reversed_late = tmp_path / "reversed.jsonl"
    reversed_late.write_text(as_lines(events))
    one = tune(history, tmp_path / "one.toml", "-m", "trueskill", "--workers", "1")
    other = tune(reversed_late, tmp_path / "other.toml", "-m", "trueskill", "--workers", "3")
    assert other["parameters"] == one["parameters"]
    assert other["after"]["log_loss"] > one["after"]["log_loss"]


def test_fits_free_for_alls(tmp_path):
    races = tmp_path / "races.jsonl"
    shape = ["--matches", "400", "--players", "100", "--teams", "6", "--team-size", "1"]
    races.write_text(teamskill("generate", *shape).stdout)
    start = tmp_path / "start.toml"
    start.write_text('model = "trueskill"\n[parameters]\ntau = 4\n')
    report = tune(races, tmp_path / "tuned.toml", "-c", start)
    assert report["after"]["pair_error"] < report["before"]["pair_error"]
    assert "log_loss" not in report["after"]


def test_a_short_history_is_refused_and_the_old_file_kept(history, tmp_path):
    config = tmp_path / "tuned.toml"
    config.write_text("# mine\n")
    short = "".join(history.read_text().splitlines(keepends=True)[:30])
    done = teamskill("tune", "-", "-o", config, input=short, check=False)
    assert done.returncode == 1
    assert "30 matches are too few" in done.stderr
    assert config.read_text() == "# mine\n"


@pytest.mark.parametrize("options", [["--holdout", "0"], ["--warmup", "0.8"], ["--steps", "0"]])
def test_wrong_usage(history, tmp_path, options):
    done = teamskill("tune", history, "-o", tmp_path / "tuned.toml", *options, check=False)
    assert done.returncode == 2
    assert options[0] in done.stderr


def test_never_overwrites_the_history(history):
    before = history.read_text()
    assert teamskill("tune", history, "-o", history, check=False).returncode == 2
    assert history.read_text() == before

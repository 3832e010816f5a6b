import json
import os

import pytest
from harness import PROGRAM, as_lines, json_lines, run, teamskill


def duel(winner, loser, **fields):
    return {"teams": [{"players": winner, "rank": 1}, {"players": loser, "rank": 2}], **fields}


def rate(*options, events, **more):
    return teamskill("rate", "-", *options, input=as_lines(events), **more)


def players(*options, events):
    printed = rate("--format", "jsonl", *options, events=events).stdout
    return {record["player"]: record for record in json_lines(printed)}


@pytest.mark.parametrize("model", ["chemistry", "trueskill", "trueskill:allk-ev"])
def test_every_output_is_the_same_bytes_at_any_worker_count(tmp_path, model):
    history = tmp_path / "history.jsonl"
    history.write_text(teamskill("generate", "--matches", 20000, "--players", 50000).stdout)
    outputs = set()
    for workers in (1, 2, 8):
        files = ("--rated", tmp_path / "rated", "--subgroups", tmp_path / "subgroups")
        printed = teamskill(
            "rate", history, "-m", model, "--format", "jsonl", "--workers", workers, *files
        ).stdout
        outputs.add((printed, files[1].read_text(), files[3].read_text()))
    assert len(outputs) == 1
    assert len(json_lines(outputs.pop()[1])) == 20000


def test_a_first_win_gives_the_published_trueskill_figures():
    ana = players("-m", "trueskill", events=[duel(["ana"], ["bo"], id="m1")] * 2)["ana"]
    assert (ana["mu"], ana["sigma"]) == pytest.approx((29.396, 7.171), abs=0.001)
    assert ana["matches"] == 1


@pytest.mark.parametrize("model", ["chemistry", "trueskill", "elo:allk-ls", "glicko:k2"])
def test_a_quitters_weight_does_not_tell_the_prediction_who_won(model):
    quitters = ["ana", "bo", {"id": "cy", "weight": 0.2, "quit": True}]
    others = ["di", "ed", "flo"]
    earlier = [duel(["ana", "bo"], ["di", "ed"])]
    chances = []
    for last, side in ((duel(quitters, others), 0), (duel(others, quitters), 1)):
        printed = rate("-m", model, "--rated", "-", "--format", "jsonl", events=[*earlier, last])
        chances.append(json_lines(printed.stdout)[1]["teams"][side]["win_probability"])
    assert chances[0] == chances[1]


def test_initial_ratings_carry_a_history_on(tmp_path):
    events = [duel(["ana"], ["bo"]), duel(["cy"], ["ana"]), duel(["bo"], ["di"])]
    initial = tmp_path / "initial.jsonl"
    initial.write_text(as_lines(players("-m", "trueskill", events=events[:2]).values()))
    resumed = players("-m", "trueskill", "--initial", initial, events=events[2:])
    for name, whole in players("-m", "trueskill", events=events).items():
        assert resumed[name]["mu"] == pytest.approx(whole["mu"], rel=1e-12)
        assert resumed[name]["matches"] == whole["matches"]


def test_the_command_line_overrides_the_configuration_file(tmp_path):
    config = tmp_path / "teamskill.toml"
    config.write_text('model = "elo"\nlisten = "127.0.0.1:1"\n[parameters]\nmu = 1000\n')
    events = [duel(["ana"], ["bo"])]
    assert players("-c", config, events=events)["ana"]["mu"] == pytest.approx(1012)
    assert players("-c", config, "--set", "mu=0", events=events)["ana"]["mu"] == pytest.approx(12)


def test_a_failed_run_leaves_an_earlier_output_alone(tmp_path):
    rated = tmp_path / "rated.jsonl"
    rated.write_text("earlier")
    done = rate("--rated", rated, events=[duel(["ana"], ["bo"]), "{"], check=False)
    assert (done.returncode, rated.read_text()) == (1, "earlier")
    assert os.listdir(tmp_path) == ["rated.jsonl"]


@pytest.mark.parametrize("target", ["file", "-"])
def test_a_file_out_of_order_gives_each_rated_record_once(tmp_path, target):
    events = [duel(["ana"], ["bo"], id=str(i), time=1_700_000_000 + i) for i in range(9000)]
    history = tmp_path / "history.jsonl"
    history.write_text(as_lines(events[1:] + events[:1]))
    done = teamskill("rate", history, "--rated", target, "--format", "jsonl", cwd=tmp_path)
    written = done.stdout if target == "-" else (tmp_path / target).read_text()
    assert [r["id"] for r in json_lines(written) if "teams" in r] == [e["id"] for e in events]


def test_an_id_cannot_command_the_terminal():
    table = rate(events=[duel(["\x1b[2Ja\nb\x9b"], ["bo"])]).stdout
    assert "\\u001b[2Ja\\u000ab\\u009b" in table
    assert len(table.splitlines()) == 3


@pytest.mark.parametrize("top", [0, 1, 7, 500])
def test_the_table_is_the_head_of_the_whole_list_ties_included(top):
    history = teamskill("generate", "--scenario", "uniform", "--matches", 40).stdout
    rate = ["rate", "-", "-m", "elo"]
    everyone = json_lines(teamskill(*rate, "--format", "jsonl", input=history).stdout)
    table = teamskill(*rate, "--top", top, input=history).stdout.splitlines()[1:]
    assert [line.split()[-1] for line in table] == [one["player"] for one in everyone[:top]]


def test_a_full_disk_is_an_error():
    event = json.dumps(duel(["ana"], ["bo"]))
    done = run("sh", "-c", '"$0" rate - > /dev/full', PROGRAM, input=event, check=False)
    assert done.returncode == 1
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        ([], 2, "teamskill --help"),
        (["rtae"], 2, "teamskill --help"),
        (["rate"], 2, "FILE"),
        (["rate", "good", "--fromat", "csv"], 2, "teamskill rate --help"),
        (["rate", "good", "--format", "xml"], 2, "table, csv, jsonl"),
        (["rate", "good", "--workers", "-1"], 2, "whole number"),
        (["rate", "good", "-m", "trueskil"], 2, "trueskill"),
        (["rate", "good", "-m", "trueskill", "--set", "betta=1"], 2, "beta"),
        (["rate", "good", "--set", "beta"], 2, "KEY=VALUE"),
        (["rate", "good", "-c", "misspelt.toml"], 2, "unknown key `modle`"),
        (["rate", "good", "-c", "broken.toml"], 2, "broken.toml:2"),
        (["rate", "good", "--rated", "good"], 2, "another file"),
        (["rate", "missing"], 1, "missing"),
        (["rate", "empty"], 1, "empty"),
        (["rate", "good", "--initial", "empty"], 1, "no player"),
    ],
)
def test_a_likely_mistake_gets_one_line_of_advice(tmp_path, arguments, status, advice):
    (tmp_path / "good").write_text(as_lines([duel(["ana"], ["bo"])]))
    (tmp_path / "empty").write_text("")
    (tmp_path / "misspelt.toml").write_text('modle = "elo"\n')
    (tmp_path / "broken.toml").write_text("\nmodel = elo\n")
    done = teamskill(*arguments, cwd=tmp_path, check=False)
    assert (done.returncode, done.stdout) == (status, "")
    [line] = done.stderr.splitlines()
    assert advice in line

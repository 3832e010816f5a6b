"""`replay`, against the real service and against stand-ins that lose, repeat or delay matches."""

import contextlib
import json
import os
import subprocess
import time

import pytest
from harness import PROGRAM, TIMEOUT_SECONDS, as_lines, free_port, json_lines, teamskill, wait_until

COUNTS = ("sent", "rated", "duplicates", "rejected", "lost", "repeated")


def duel(match_id, winner="a", loser="b", **fields):
    teams = [{"players": [winner], "rank": 1}, {"players": [loser], "rank": 2}]
    return {"id": match_id, "teams": teams, **fields}


# Four to rate (two with no id), a duplicate, a conflict, and two that are no matches.
MIXED = [
    duel("m1"),
    duel(None),
    "{not json",
    duel("m1"),
    duel("m1", "b", "a"),
    duel("m2", "a", "a"),
    duel("m2"),
    duel(None),
]


def replay(events, *options, **run_options):
    text = events if isinstance(events, str) else as_lines(events)
    done = teamskill("replay", "-", "--format", "json", *options, input=text, **run_options)
    return json.loads(done.stdout)


def counts(report):
    return tuple(report[key] for key in COUNTS)


@pytest.fixture(params=["kafka", "http"])
def target(request, serve, topic):
    """A running service, its pool's name, and the options that send to it."""
    if request.param == "http":
        service = serve("-m", "trueskill")
        return service, "matches", ["--url", service.url]
    where = ["-b", request.getfixturevalue("broker").address, "-t", topic]
    teamskill("replay", "-", *where, "--partitions", 3, "--no-wait", "--skip-invalid", input="{}\n")
    return serve(*where, "-G", topic, "-m", "trueskill"), topic, where


def test_every_event_is_accounted_for_and_again_on_a_second_run(target):
    service, pool, where = target
    assert counts(replay(MIXED, *where)) == (8, 4, 1, 3, 0, 0)
    assert counts(replay(MIXED, *where)) == (8, 2, 3, 3, 0, 0)
    status = service.wait_for_events(16, pool)
    assert (status["rated"], status["duplicates"], status["rejected"]) == (6, 4, 6)


def test_multiplying_makes_new_players_and_matches_that_are_new_on_each_run(target):
    service, pool, where = target
    history = [duel("m1"), duel("m2", "a~2", "x" * 256)]
    for _ in range(2):
        report = replay(history, *where, "--multiply", 50, "--rate", 200)
        assert counts(report) == (100, 100, 0, 0, 0, 0)
        assert report["seconds"] >= 99 / 200
        assert 0 < report["latency_ms"]["p50"] <= report["latency_ms"]["p99"]
    assert service.wait_for_events(200, pool)["players"] == 200


def test_csv_and_json_arrays_arrive_as_rate_reads_them(serve):
    service = serve("-m", "trueskill")
    csv = teamskill("generate", "--matches", 200, "--players", 20, "--format", "csv").stdout
    replay(csv, "--url", service.url)
    best = json_lines(
        teamskill("rate", "-", "-m", "trueskill", "--format", "jsonl", input=csv).stdout
    )[0]
    assert service.json(f"/v1/pools/matches/players/{best['player']}")["mu"] == best["mu"]
    assert replay(json.dumps([duel("x"), duel("y")], indent=2), "--url", service.url)["rated"] == 2


def test_speed_keeps_the_historys_pace(serve):
    history = [duel("m1", time=1000), duel("m2", time="2999-01-01"), duel("m3", time=1050)]
    assert replay(history, "--url", serve().url, "--speed", 100)["seconds"] >= 0.5


def test_the_token_comes_from_the_environment(serve):
    token = {"TEAMSKILL_TOKEN": "a-token-for-this-test"}
    where = ["--url", serve(env=token).url]
    refused = teamskill("replay", "-", *where, input=as_lines([duel("m1")]), check=False)
    assert refused.returncode == 1
    assert "token" in refused.stderr.lower()
    assert replay([duel("m1")], *where, env=os.environ | token)["rated"] == 1


def test_the_search_brackets_a_rate_and_fails_when_none_holds(serve):
    options = ["--url", serve("-m", "elo").url, "--trial-seconds", 0.02]
    report = replay([duel(f"m{index}") for index in range(500)], *options, "--find-rate", 100)
    best = report["highest_rate"]
    assert any(
        not t["passed"] and best < t["offered_rate"] <= 1.05 * best for t in report["trials"]
    )
    assert all(trial["rated"] == trial["sent"] for trial in report["trials"])

    done = teamskill(
        "replay", "-", *options, "--find-rate", 0.001, input=as_lines([duel("m")]), check=False
    )
    assert done.returncode == 1
    assert "no rate down to" in done.stderr


@contextlib.contextmanager
def replay_to_stand_in(broker, topic, tmp_path, *options):
    """Sends m1 to m3 where the test itself plays the processor, and yields once they are there."""
    path = tmp_path / "history.jsonl"
    path.write_text(as_lines(duel(f"m{number}") for number in (1, 2, 3)))
    for name in (topic, f"{topic}.rated"):
        broker.produce(name, ["earlier:{}"], "-K:")
    command = [PROGRAM, "replay", path, "-b", broker.address, "-t", topic, "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, *options], text=True, **pipes) as process:
        wait_until(lambda: len(broker.consume(topic)) == 4, "the replayed matches")
        yield process


@pytest.mark.parametrize(
    ("records", "expected", "complaint"),
    [
        (["m1:{}", 'm1:{"amendment":"void"}', "m2:{}", "m3:{}"], (3, 3, 0, 0, 0, 0), None),
        (["m1:{}", "m3:{}"], (3, 2, 0, 0, 1, 0), "1 of 3 events were lost"),
        (["m1:{}", "m2:{}", "m3:{}", "m3:{}"], (3, 3, 0, 0, 0, 1), "rated more than once"),
    ],
)
def test_any_processor_is_held_to_exactly_once(
    broker, topic, tmp_path, records, expected, complaint
):
    with replay_to_stand_in(broker, topic, tmp_path, "--timeout", "5") as process:
        time.sleep(0.3)
        broker.produce(f"{topic}.rated", records, "-K:")
        out, err = process.communicate(timeout=TIMEOUT_SECONDS)
    report = json.loads(out)
    assert counts(report) == expected
    assert report["latency_ms"]["p50"] >= 300
    assert process.returncode == (1 if complaint else 0)
    assert not complaint or complaint in err


def test_no_wait_creates_the_topic_and_sends_the_bytes_as_they_are(broker, topic):
    lines = [json.dumps(duel(f"m{index}", time="2001-01-01", extra=[1])) for index in range(40)]
    started_ms = time.time() * 1000 - 1
    report = replay(lines, "-b", broker.address, "-t", topic, "--partitions", 4, "--no-wait")
    records = broker.consume(topic)
    assert report["sent"] == 40
    assert "latency_ms" not in report
    assert sorted(record["payload"] for record in records) == sorted(lines)
    assert {record["partition"] for record in records} == {0, 1, 2, 3}
    assert all(
        r["ts"] >= started_ms and r["key"] == json.loads(r["payload"])["id"] for r in records
    )


def test_with_no_service_it_says_what_to_do(broker, topic):
    where = ["-b", broker.address, "-t", topic, "--timeout", 0]
    done = teamskill("replay", "-", *where, input=as_lines([duel("m1")]), check=False)
    assert done.returncode == 1
    assert "--no-wait" in done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "say where to send"),
        (["-b", "ADDRESS"], "-t TOPIC"),
        (["-b", "ADDRESS", "-t", "t", "--url", "http://ADDRESS"], "say where to send"),
        (["--url", "http://ADDRESS", "--rate", "0"], "--rate"),
        (["--url", "http://ADDRESS", "--rate", "1", "--speed", "1"], "--speed"),
    ],
)
def test_wrong_usage_gets_a_clear_line(options, words):
    options = [word.replace("ADDRESS", f"127.0.0.1:{free_port()}") for word in options]
    done = teamskill("replay", "-", *options, input="", check=False)
    assert done.returncode == 2
    assert words in done.stderr

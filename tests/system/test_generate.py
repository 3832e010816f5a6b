"""`generate`: reproducible histories whose truth a model can find."""

import collections
import hashlib
import itertools
import json
import statistics
import subprocess

import pytest
from harness import PROGRAM, json_lines, teamskill


def generate(*options):
    return teamskill("generate", *options).stdout


def seats(event):
    players = (player for team in event["teams"] for player in team["players"])
    return [player if isinstance(player, dict) else {"id": player} for player in players]


def ratings(history, *options):
    done = teamskill("rate", "-", "--format", "jsonl", *options, input=history)
    return {record["player"]: record for record in json_lines(done.stdout)}


@pytest.mark.parametrize(
    ("scenario", "digest"),
    [
        ("realistic", "71d7fa1359333d7a"),
        ("uniform", "d5aa3fb18aae2ad3"),
        ("book", "583e42d124305429"),
    ],
)
def test_a_seed_gives_the_same_bytes_on_every_platform(scenario, digest):
    options = ["--matches", 500, "--scenario", scenario, "--seed"]
    history = generate(*options, 7)
    assert hashlib.sha256(history.encode()).hexdigest()[:16] == digest
    assert json_lines(generate(*options, 8))[0]["teams"] != json_lines(history)[0]["teams"]


def test_the_default_looks_like_real_traffic():
    events = json_lines(generate("--matches", 4000, "--players", 500))
    everyone = [seat for event in events for seat in seats(event)]
    played = collections.Counter(seat["id"] for seat in everyone)
    early = {seat["id"] for event in events[:1000] for seat in seats(event)}
    draws = [e for e in events if e["teams"][0]["rank"] == e["teams"][1]["rank"]]

    assert len({event["id"] for event in events}) == 4000
    assert len({event["mode"] for event in events}) == 3
    assert 0.01 < len(draws) / len(events) < 0.1
    assert 0.2 < sum("party" in seat for seat in everyone) / len(everyone) < 0.7
    assert any(seat.get("quit") for seat in everyone)
    assert len(early) + 100 < len(played) <= 500
    assert max(played.values()) > 4 * statistics.median(played.values())
    for first, second in (event["teams"] for event in events):
        assert (first["rank"] < second["rank"]) == (first["score"] > second["score"])


def test_a_model_finds_the_true_skills(tmp_path):
    truth = tmp_path / "truth.jsonl"
    history = generate("--matches", 5000, "--players", 100, "--truth", truth)
    records = json_lines(truth.read_text())
    skills = {record["player"]: record["skill"] for record in records if "skill" in record}
    found = ratings(history, "-m", "trueskill")
    assert statistics.correlation([*skills.values()], [found[name]["mu"] for name in skills]) > 0.9
    assert sum("synergy" in record for record in records) == 200


@pytest.mark.parametrize("scenario", ["realistic", "uniform"])
@pytest.mark.parametrize(("teams", "size"), [(2, 1), (2, 16), (100, 1), (3, 5)])
def test_any_shape_is_filled_even_by_the_fewest_players(scenario, teams, size):
    shape = ["--teams", teams, "--team-size", size, "--players", teams * size, "--skew", 3]
    history = generate("--scenario", scenario, "--matches", 20, "--id-bytes", 16, *shape)
    found = ratings(history, "-m", "trueskill")
    assert len(found) == teams * size
    assert {(len(name), record["matches"]) for name, record in found.items()} == {(16, 20)}


@pytest.mark.parametrize("options", [[], ["--scenario", "uniform"], ["--scenario", "book"]])
def test_csv_holds_the_same_results(options):
    events = json_lines(generate("--matches", 300, *options))
    for event in events:  # A row has no room for a weight.
        for team in event["teams"]:
            team["players"] = [seat["id"] for seat in seats({"teams": [team]})]
    expected = ratings("\n".join(map(json.dumps, events)), "-m", "trueskill")
    csv = generate("--matches", 300, "--format", "csv", *options)
    assert ratings(csv, "-m", "trueskill") == expected


def test_an_endless_stream_has_no_times_and_stops_with_its_reader():
    command = [PROGRAM, "generate", "--endless", "--matches", "10"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        events = [json.loads(line) for line in itertools.islice(process.stdout, 500)]
        process.stdout.close()
        process.wait(30)
    assert len({event["id"] for event in events}) == 500
    assert not any("time" in event for event in events)


@pytest.mark.parametrize(
    "options",
    [
        ["--players", 1],
        ["--players", 5, "--team-size", 3],
        ["--players", 10**12],
        ["--teams", 1],
        ["--team-size", 5001, "--players", 20000],
        ["--skew", "nan"],
        ["--id-bytes", 257],
    ],
)
def test_an_impossible_shape_is_wrong_usage(options):
    done = teamskill("generate", *options, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert options[0] in done.stderr

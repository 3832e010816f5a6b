"""The `admin` command against a running service."""

import json
import random
import subprocess
import time

import pytest
from harness import PROGRAM, json_lines, teamskill, wait_until
from ladders import admin, by_player, exported, generated, rated_plainly


def id_of(event):
    return json.loads(event)["id"]


def reversed_result(event):
    match = json.loads(event)
    first, second = match["teams"]
    first["players"], second["players"] = second["players"], first["players"]
    return match


def test_voids_and_corrections_killed_halfway_equal_the_edited_history(serve, tmp_path):
    history = generated(30_000, 2000)
    service = serve("--checkpoint-interval", 5000)
    service.post_matches(history)

    dice = random.Random(2)
    for index in dice.sample(range(len(history)), 4):
        if index % 2:
            action = ["void", id_of(history[index])]
            history[index] = None
        else:
            history[index] = reversed_result(history[index])
            (tmp_path / "fix.json").write_text(json.dumps(history[index], indent=2))
            action = ["correct", tmp_path / "fix.json"]
        with subprocess.Popen(
            [PROGRAM, "admin", *action, "--url", service.url], stderr=subprocess.DEVNULL
        ):
            time.sleep(dice.uniform(0.01, 0.15))
            service.kill()
        service.start()
        admin(service, *action)

    assert service.json("/v1/pools/matches/status")["revision"] == 4
    assert exported(service) == rated_plainly(filter(None, history))


def test_a_void_on_kafka_is_published_and_reaches_a_machine_with_no_disk(serve, broker, topic):
    history = generated(3000, 200)
    broker.produce(topic, history)
    service = serve("-b", broker.address, "-t", topic, "-G", topic)
    service.wait_for_events(len(history), topic)

    voided = id_of(history.pop(10))
    erased = next(iter(exported(service, topic)))
    answer = json.loads(admin(service, "void", voided, "--reason", "cheat", pool=topic).stdout)
    admin(service, "erase", erased, pool=topic)
    expected = rated_plainly(history)
    del expected[erased]

    assert answer["revision"] == 1 and answer["players_moved"] > 0
    assert by_player(broker.latest(f"{topic}.skills").values()) == expected
    assert not [r for r in broker.latest(f"{topic}.subgroups").values() if erased in r["players"]]
    assert broker.latest(f"{topic}.rated")[voided]["amendment"] == "void"
    service.stop()
    assert exported(serve("-b", broker.address, "-t", topic, "-G", topic), topic) == expected


def test_a_full_export_moves_a_pool_to_another_service(serve, tmp_path):
    history = generated(4000, 300)
    old, new = serve(), serve()
    old.post_matches(history[:2000])
    admin(old, "export", "--full", "-o", tmp_path / "pool.jsonl")
    admin(new, "import", tmp_path / "pool.jsonl")
    new.post_matches(history[2000:])
    assert exported(new) == rated_plainly(history)


def test_corrections_keep_their_ids_exactly_and_a_fault_is_named_by_its_line(serve, tmp_path):
    def event(winner, loser):
        teams = [{"players": [winner], "rank": 1}, {"players": [loser], "rank": 2}]
        return {"id": "m1", "teams": teams}

    service, path, long_id = serve(), tmp_path / "fix.json", 10**30 + 1
    service.post_matches([event("bo", long_id)])
    path.write_text(json.dumps([event(long_id, "bo")], indent=2), encoding="utf-16")
    admin(service, "correct", path)
    assert exported(service).keys() == {"bo", str(long_id)}

    path.write_text(f"[\n\n{json.dumps(event('bo', 'bo'), indent=2)}]")
    for file, cause in (path, "line 3: player"), (tmp_path / "absent", "absent: No such file"):
        assert (
            cause in teamskill("admin", "correct", file, "--url", service.url, check=False).stderr
        )


def test_an_erased_player_leaves_the_api_and_the_disk(serve):
    service = serve("--leaderboard-min-matches", 1)
    teams = [{"players": ["the-leader", "bo"], "rank": 1}, {"players": ["cy", "di"], "rank": 2}]
    service.post_matches([{"id": f"m{n}", "teams": teams} for n in range(5)])
    paths = ["leaderboard", "subgroups", "matches/m4", "players/bo/history", "players/bo/partners"]

    def shown():
        return "".join(service.request(f"/v1/pools/matches/{path}")[1] for path in paths)

    wait_until(lambda: "the-leader" in shown())
    admin(service, "erase", "the-leader")
    assert "the-leader" not in shown()
    assert service.request("/v1/pools/matches/players/the-leader")[0] == 404
    service.stop()
    assert not [f for f in service.state.glob("*/*") if b"the-leader" in f.read_bytes()]
    assert "the-leader" not in service.log()
    service.start()
    assert "the-leader" not in shown()
    assert len(json_lines(admin(service, "explain", "bo").stdout)) == 5


def test_a_service_that_has_stopped_is_named_with_what_to_do(serve):
    service = serve()
    service.stop()
    done = teamskill("admin", "export", "--url", service.url, check=False)
    assert service.url in done.stderr and "`teamskill serve` is running" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [["void"], ["void", "--from", "2026-01-01"], ["erase"], ["export", "out.jsonl"], ["undo"]],
)
def test_wrong_usage_is_refused_before_anything_is_sent(serve, arguments):
    assert teamskill("admin", *arguments, "--url", serve().url, check=False).returncode == 2

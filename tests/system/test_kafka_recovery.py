"""Each match counts once, whatever happens to the service, its disk or the broker."""

import itertools
import json
import shutil
import time

import pytest
from cluster import (
    Cluster,
    assert_rated_once,
    duel,
    duels,
    on_kafka,
    rate_offline,
    rated_ids,
    wait_for_log,
)
from harness import TIMEOUT_SECONDS, free_port, teamskill, wait_until


def restart_with_an_empty_disk(service):
    service.kill()
    shutil.rmtree(service.state)
    service.start()


def test_a_repeat_is_dropped_and_a_changed_one_is_a_conflict(broker, serve, topic):
    broker.produce(topic, [duel("m1", "A", "B")] * 2)
    service = serve(*on_kafka(broker, topic))
    service.wait_for_events(2, topic)
    service.kill()
    broker.produce(topic, [duel("m1", "A", "B"), duel("m1", "B", "A")])
    service.start()

    status = service.wait_for_events(4, topic)
    assert (status["rated"], status["duplicates"], status["rejected"]) == (1, 2, 1)
    winner = broker.latest(f"{topic}.skills")["A"]
    assert (winner["mu"], winner["sigma"]) == pytest.approx((29.396, 7.171), abs=0.001)
    (rejected,) = wait_until(lambda: broker.values(f"{topic}.rejected"), "the conflict")
    assert (rejected["reason"], rejected["offset"]) == ("conflict", 3)


def test_matches_on_different_partitions_build_on_each_other(broker, cluster, serve, topic):
    cluster.create(topic, partitions=2)
    now = int(time.time() * 1000)
    cluster.send(topic, [(1, now, duel("m1", "B", "A")), (0, now + 1, duel("m2", "C", "A"))])
    serve(*on_kafka(broker, topic))

    assert rated_ids(broker, topic, 2) == ["m1", "m2"]
    first, second = (r["teams"][1]["players"][0] for r in broker.values(f"{topic}.rated"))
    assert second["mu"] < second["mu_before"] == first["mu"] < first["mu_before"]


def test_an_empty_disk_gives_the_live_order_not_the_topics(broker, cluster, serve, topic):
    cluster.create(topic, partitions=2)
    service = serve(*on_kafka(broker, topic))
    now, events = int(time.time() * 1000), [duel("m1", "A", "B"), duel("m2", "B", "A")]
    # A fresh merge of the input would take partition 0 first.
    cluster.send(topic, [(1, now, events[0])])
    service.wait_for_events(1, topic)
    cluster.send(topic, [(0, now, events[1])])
    live = service.wait_for_events(2, topic)

    restart_with_an_empty_disk(service)
    assert service.wait_for_events(2, topic)["checksum"] == live["checksum"]
    assert service.json(f"/v1/pools/{topic}/players/A")["mu"] == rate_offline(events)["A"]["mu"]


def test_checkpoints_in_kafka_outlive_the_input_and_the_journals_start(
    broker, cluster, serve, topic
):
    cluster.create(topic)
    short = ["--checkpoint-interval", 100, "--journal-horizon", 100]
    service = serve(*on_kafka(broker, topic), *short)
    sent = 0

    def both_are_cut():
        nonlocal sent
        broker.produce(topic, duels(sent, sent + 200))
        sent += 200
        service.wait_for_events(sent, topic)
        return (
            cluster.offsets(f"{topic}.journal")[0] and cluster.offsets(f"{topic}.checkpoints", 1)[0]
        )

    wait_until(both_are_cut, "old checkpoints and journal records to be deleted")
    cluster.expire(topic)
    restart_with_an_empty_disk(service)
    broker.produce(topic, duels(sent - 5, sent + 5))
    assert service.wait_for_events(sent + 10, topic)["duplicates"] == 5
    assert_rated_once(broker, topic, duels(0, sent + 5))


def test_expired_input_stops_the_pool_until_told_to_skip(broker, cluster, serve, topic):
    broker.produce(topic, duels(0, 100))
    service = serve(*on_kafka(broker, topic))
    service.wait_for_events(100, topic)
    assert service.stop() == 0
    broker.produce(topic, duels(100, 150))
    cluster.expire(topic)
    broker.produce(topic, duels(150, 160))

    service.start(ready=False)
    assert service.process.wait(TIMEOUT_SECONDS) == 1
    last_line = service.log().splitlines()[-1]
    assert all(word in last_line for word in ("100", "150", "--skip-input-gaps")), last_line

    service.arguments.append("--skip-input-gaps")
    service.start()
    assert_rated_once(broker, topic, duels(0, 100) + duels(150, 160))


def test_an_expired_transaction_marker_is_no_gap(broker, cluster, serve, topic):
    cluster.create(topic)
    producer = cluster.transactional_producer(f"{topic}-upstream")
    producer.begin_transaction()
    producer.produce(topic, json.dumps(duels(0, 1)[0]))
    producer.commit_transaction(TIMEOUT_SECONDS)
    service = serve(*on_kafka(broker, topic))
    wait_until(lambda: cluster.committed(topic, topic) == 2, "the position to pass the marker")
    service.kill()

    cluster.expire(topic)
    broker.produce(topic, duels(1, 2))
    service.start()
    assert_rated_once(broker, topic, duels(0, 2))


@pytest.mark.parametrize(
    ("suffix", "partitions", "config", "named"),
    [
        ("journal", 1, {}, "retention.ms=604800000"),
        ("journal", 1, {"retention.ms": "-1", "retention.bytes": "9000000"}, "retention.bytes"),
        ("journal", 2, {"retention.ms": "-1"}, "2 partitions"),
        ("names", 1, {"cleanup.policy": "compact,delete"}, "cleanup.policy"),
    ],
)
def test_a_topic_that_could_lose_data_is_refused(
    broker, cluster, serve, topic, suffix, partitions, config, named
):
    cluster.create(topic)
    cluster.create(f"{topic}.{suffix}", partitions, config)
    service = serve(*on_kafka(broker, topic), ready=False)

    assert service.process.wait(TIMEOUT_SECONDS) == 1
    last_line = service.log().splitlines()[-1]
    assert f"{topic}.{suffix}" in last_line and named in last_line


def test_no_broker_is_named_and_sigterm_still_ends_the_wait(serve, topic):
    nowhere = f"127.0.0.1:{free_port()}"
    service = serve("-b", nowhere, "-t", topic, ready=False)
    wait_for_log(service, f"no answer from Kafka at {nowhere}")
    assert service.request("/readyz")[0] == 503
    assert service.request("/healthz")[0] == 200
    assert service.stop() == 0


def test_an_absent_broker_fails_readiness_and_the_service_resumes(start_broker, serve, topic):
    broker = start_broker()
    Cluster(broker).create(topic)
    service = serve(*on_kafka(broker, topic))
    broker.produce(topic, duels(0, 10))
    service.wait_for_events(10, topic)

    broker.kill()
    wait_until(lambda: not service.is_ready(), "readiness to fail")
    wait_for_log(service, f"no answer from Kafka at {broker.address}")
    assert service.json(f"/v1/pools/{topic}/players/a0")["matches"] == 2

    broker.start()
    broker.produce(topic, duels(10, 20))
    service.wait_for_events(20, topic)
    assert_rated_once(broker, topic, duels(0, 20))


def admin(service, topic, *arguments):
    teamskill("admin", *arguments, "--url", service.url, "--pool", topic)


def test_a_void_is_published_and_survives_an_empty_disk(broker, serve, topic):
    events = [duel("m1", "A", "B"), duel("m2", "B", "C"), duel("m3", "C", "A")]
    broker.produce(topic, events)
    service = serve(*on_kafka(broker, topic))
    service.wait_for_events(3, topic)
    admin(service, topic, "void", "m1")

    def means(records):
        return {player: record["mu"] for player, record in records.items()}

    expected = means(rate_offline(events[1:]))
    wait_until(lambda: means(broker.latest(f"{topic}.skills")) == expected, "recomputed skills")
    live = service.json(f"/v1/pools/{topic}/status")
    restart_with_an_empty_disk(service)
    assert service.wait_for_events(2, topic)["checksum"] == live["checksum"]


def test_an_erased_player_leaves_the_compacted_topics(broker, cluster, serve, topic):
    name = "to-be-forgotten"
    teams = [{"players": [name, "friend"], "rank": 1}, {"players": ["c", "d"], "rank": 2}]
    broker.produce(topic, [{"id": f"m{n}", "teams": teams} for n in range(5)])
    service = serve(*on_kafka(broker, topic, model="trueskill:allk-ev"))
    service.wait_for_events(5, topic)

    def holds_name(suffix):
        everything = ["-C", "-e", "-f", "%k %s", "-X", "isolation.level=read_uncommitted"]
        return name.encode() in broker.kcat("-t", f"{topic}.{suffix}", *everything, text=False)

    compacted = ["skills", "subgroups", "names"]
    assert all(map(holds_name, compacted))
    admin(service, topic, "erase", name)
    at_once = {
        "cleanup.policy": "compact",
        "max.compaction.lag.ms": "1",
        "delete.retention.ms": "1",
    }
    for suffix in compacted:
        cluster.configure(f"{topic}.{suffix}", at_once)
    newcomers = itertools.count()

    def is_compacted():
        # Kafka ends a segment, and so can compact it, only when something more is written.
        n = next(newcomers)
        teams[0]["players"] = [f"new-{n}", f"newer-{n}"]
        broker.produce(topic, [{"teams": teams}])
        return not any(map(holds_name, compacted))

    wait_until(is_compacted, "compaction")
    assert not holds_name("journal") and not holds_name("checkpoints")

    restart_with_an_empty_disk(service)
    assert service.request(f"/v1/pools/{topic}/players/{name}")[0] == 404
    assert service.json(f"/v1/pools/{topic}/players/friend")["matches"] == 5

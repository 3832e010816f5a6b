"""What `serve` reads from a real broker, in what order, and what it publishes."""

import json
import random
import time

import pytest
from cluster import (
    assert_rated_once,
    assert_skills,
    duel,
    duels,
    on_kafka,
    rated_ids,
    wait_for_log,
)
from harness import TIMEOUT_SECONDS, json_lines, shared_file, teamskill, wait_until

LARGE_RECORDS = ("-X", "message.max.bytes=4000000")


@pytest.fixture(params=["cwl.jsonl", "csgo_hltv.jsonl", "generated"])
def history(request, tmp_path):
    if request.param != "generated":
        return shared_file(f"data/{request.param}")
    path = tmp_path / "generated.jsonl"
    path.write_text(teamskill("generate", "--matches", 3000, "--players", 300, "--seed", 1).stdout)
    return path


def test_skills_are_exactly_what_rate_prints(broker, serve, topic, history):
    broker.produce(topic, history)
    service = serve("-b", broker.address, "-G", topic, "-t", topic)
    service.wait_for_events(len(json_lines(history.read_text())), topic)

    printed = json_lines(teamskill("rate", history, "--format", "jsonl").stdout)
    assert_skills(broker, topic, {record["player"]: record for record in printed})
    assert broker.values(f"{topic}.subgroups")
    assert broker.values(f"{topic}.metrics")[0]["from_seq"] == 1
    assert broker.values(f"{topic}.rejected") == []


def test_a_backlog_of_six_partitions_is_merged_by_timestamp(broker, cluster, serve, topic, history):
    cluster.create(topic, partitions=6)
    broker.produce(topic, history, "-X", "sticky.partitioning.linger.ms=0")
    serve(*on_kafka(broker, topic, model="trueskill:allk-ev"))

    records = sorted(broker.consume(topic), key=lambda r: (r["ts"], r["partition"], r["offset"]))
    assert {record["partition"] for record in records} == set(range(6))
    events = [json.loads(record["payload"]) for record in records]
    order = assert_rated_once(broker, topic, events, "trueskill:allk-ev")
    assert order == [event["id"] for event in events]


def test_the_merge_waits_for_a_partition_longer_than_its_queue(broker, cluster, serve, topic):
    cluster.create(topic, partitions=3)
    now, draw = int(time.time() * 1000), random.Random(1)
    events = [event | {"padding": "x" * 500} for event in duels(0, 6000)]
    # Partition 2 holds most of the oldest, so the others must wait through many of its fetches.
    partitions = [2 if n < 3000 and n % 50 else draw.randrange(3) for n in range(len(events))]
    cluster.send(topic, zip(partitions, range(now - len(events), now), events, strict=True))

    small = ["-X", "queued.max.messages.kbytes=16", "-X", "max.partition.fetch.bytes=16384"]
    serve(*on_kafka(broker, topic), *small)
    assert rated_ids(broker, topic, len(events)) == [event["id"] for event in events]


def test_idle_partitions_stall_nothing_and_late_or_new_ones_count(broker, cluster, serve, topic):
    cluster.create(topic, partitions=6)
    service = serve(*on_kafka(broker, topic))
    now, events = int(time.time() * 1000), duels(0, 3)

    cluster.send(topic, [(4, now, events[0])])
    service.wait_for_events(1, topic)
    cluster.send(topic, [(1, now - 3_600_000, events[1])])
    service.wait_for_events(2, topic)
    cluster.grow(topic, 8)
    cluster.send(topic, [(7, now, events[2])])
    assert assert_rated_once(broker, topic, events) == ["m0", "m1", "m2"]


def test_transactions_upstream_stall_nothing_and_aborted_ones_do_not_count(
    broker, cluster, serve, topic
):
    cluster.create(topic, partitions=4)
    events = duels(0, 6)
    producer = cluster.transactional_producer(f"{topic}-upstream")

    def begin(partition, event):
        producer.begin_transaction()
        producer.produce(topic, json.dumps(event), partition=partition)
        assert producer.flush(TIMEOUT_SECONDS) == 0

    begin(0, events[0])
    producer.commit_transaction(TIMEOUT_SECONDS)
    begin(1, duel("aborted", "a0", "b0"))
    producer.abort_transaction(TIMEOUT_SECONDS)
    begin(2, events[5])
    broker.produce(topic, events[1:5], "-p", 3)

    service = serve(*on_kafka(broker, topic))
    assert service.wait_for_events(5, topic)["rated"] == 5
    producer.commit_transaction(TIMEOUT_SECONDS)
    assert assert_rated_once(broker, topic, events) == [event["id"] for event in events]


def test_a_compacted_input_has_gaps_that_are_no_loss(broker, cluster, serve, topic):
    cluster.create(topic, config={"cleanup.policy": "compact", "max.compaction.lag.ms": "1"})
    events = duels(0, 20)
    keyed = [f"key{n % 4}|{json.dumps(event)}" for n, event in enumerate(events)]
    broker.produce(topic, keyed[:-1], "-K", "|")
    broker.produce(topic, keyed[-1:], "-K", "|")  # Only a later write ends a segment.
    wait_until(lambda: len(broker.consume(topic)) <= 5, "compaction")

    left = broker.values(topic)
    serve(*on_kafka(broker, topic))
    assert_rated_once(broker, topic, left)


def test_bad_events_are_set_aside_with_their_place(broker, cluster, serve, topic):
    cluster.create(topic, config={"max.message.bytes": "4000000"})
    good = duels(0, 2)
    oversized = duel("big", "a", "b") | {"padding": "\x01" * 400_000}
    broker.produce(
        topic, [good[0], "{not json", duel("twice", "a", "a"), oversized], *LARGE_RECORDS
    )
    producer = cluster.producer()
    for value in (None, b"\xff\xfe\x00", json.dumps(good[1])):
        producer.produce(topic, value)
    assert producer.flush(TIMEOUT_SECONDS) == 0

    serve(*on_kafka(broker, topic))
    assert_rated_once(broker, topic, good)
    wait_until(lambda: len(broker.values(f"{topic}.rejected")) >= 5, "the rejections")
    rejected = broker.values(f"{topic}.rejected")
    assert [(r["partition"], r["offset"], r["reason"]) for r in rejected] == [
        (0, 1, "malformed"),
        (0, 2, "invalid"),
        (0, 3, "oversized"),
        (0, 4, "malformed"),
        (0, 5, "malformed"),
    ]


def free_for_all(players):
    teams = [{"players": [f"player-{n:050}"], "rank": n + 1} for n in range(players)]
    return {"id": "everyone", "time": "2026-05-01T12:00:00Z", "teams": teams}


def test_a_match_of_ten_thousand_is_published_whole(broker, serve, topic):
    events = [free_for_all(10_000), *duels(0, 1)]
    broker.produce(topic, events)
    serve(*on_kafka(broker, topic))

    assert_rated_once(broker, topic, events)
    assert len(broker.consume(f"{topic}.rated")[0]["payload"]) > 2**20


def test_a_match_too_large_for_the_rated_topic_is_not_rated(broker, cluster, serve, topic):
    cluster.create(f"{topic}.rated")
    broker.produce(topic, [free_for_all(10_000), *duels(0, 1)])
    serve(*on_kafka(broker, topic))

    assert_rated_once(broker, topic, duels(0, 1))
    (rejected,) = wait_until(lambda: broker.values(f"{topic}.rejected"), "the rejection")
    assert rejected["reason"] == "oversized"


def test_keys_are_partitioned_as_java_clients_do(broker, cluster, serve, topic):
    cluster.create(f"{topic}.skills", partitions=5, config={"cleanup.policy": "compact"})
    broker.produce(topic, duels(0, 35))
    serve(*on_kafka(broker, topic))
    assert_rated_once(broker, topic, duels(0, 35))

    placed = {record["key"]: record["partition"] for record in broker.consume(f"{topic}.skills")}
    cluster.create(f"{topic}-java", partitions=5)
    keyed = [f"{player}|x" for player in placed]
    broker.produce(f"{topic}-java", keyed, "-K", "|", "-X", "partitioner=murmur2")
    assert placed == {r["key"]: r["partition"] for r in broker.consume(f"{topic}-java")}


def test_a_missing_topic_is_named_and_awaited(broker, cluster, serve, topic):
    service = serve(*on_kafka(broker, topic), ready=False)
    wait_for_log(service, f"the topic {topic} does not exist")
    status, reason, _ = service.request("/readyz")
    assert (status, "does not exist" in reason) == (503, True)
    assert not [name for name in cluster.topics() if name.startswith(topic)]

    broker.produce(topic, duels(0, 3))
    service.wait_for_events(3, topic)
    assert service.log().count("does not exist") == 1
    assert cluster.config(f"{topic}.journal")["retention.ms"] == "-1"
    assert cluster.config(f"{topic}.skills")["cleanup.policy"] == "compact"
    wait_until(lambda: cluster.committed(topic, topic) == 3, "the group's offset")

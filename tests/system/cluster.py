"""What kcat cannot do to a broker, and the checks that the Kafka tests share."""

import json
import re

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
)
from harness import TIMEOUT_SECONDS, as_lines, json_lines, teamskill, wait_until

QUIET = {"log_level": 0, "reconnect.backoff.max.ms": 500}


class Cluster:
    def __init__(self, broker):
        self.settings = QUIET | {"bootstrap.servers": broker.address}
        self._admin = AdminClient(self.settings)

    def topics(self):
        return self._admin.list_topics(timeout=TIMEOUT_SECONDS).topics

    def create(self, topic, partitions=1, config=None):
        _finish(self._admin.create_topics([NewTopic(topic, partitions, 1, config=config or {})]))
        wait_until(lambda: topic in self.topics(), f"the topic {topic}")

    def grow(self, topic, partitions):
        _finish(self._admin.create_partitions([NewPartitions(topic, partitions)]))
        wait_until(lambda: len(self.topics()[topic].partitions) == partitions, "new partitions")

    def config(self, topic):
        (entries,) = _finish(self._admin.describe_configs([ConfigResource("topic", topic)]))
        return {name: entry.value for name, entry in entries.items()}

    def configure(self, topic, config):
        entries = [
            ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
            for name, value in config.items()
        ]
        resource = ConfigResource("topic", topic, incremental_configs=entries)
        _finish(self._admin.incremental_alter_configs([resource]))
        wait_until(lambda: config.items() <= self.config(topic).items(), "the new settings")

    def producer(self, settings=None):
        return Producer(self.settings | {"enable.idempotence": True} | (settings or {}))

    def transactional_producer(self, name):
        producer = self.producer({"transactional.id": name, "transaction.timeout.ms": 600_000})
        producer.init_transactions(TIMEOUT_SECONDS)
        return producer

    def send(self, topic, placed_events):
        """Sends (partition, Kafka timestamp, event) triples."""
        producer = self.producer()
        for partition, timestamp, event in placed_events:
            producer.produce(topic, json.dumps(event), partition=partition, timestamp=timestamp)
        assert producer.flush(TIMEOUT_SECONDS) == 0

    def _ask_consumer(self, group, question):
        consumer = Consumer(self.settings | {"group.id": group, "enable.auto.commit": False})
        try:
            return question(consumer)
        finally:
            consumer.close()

    def offsets(self, topic, partition=0):
        """The first offset held, and the end."""
        place = TopicPartition(topic, partition)
        return self._ask_consumer(topic, lambda c: c.get_watermark_offsets(place, TIMEOUT_SECONDS))

    def committed(self, group, topic):
        place = TopicPartition(topic, 0)
        return self._ask_consumer(group, lambda c: c.committed([place], TIMEOUT_SECONDS)[0].offset)

    def expire(self, topic):
        """Lets retention delete all that a one-partition topic holds."""
        self.configure(topic, {"retention.ms": "1"})
        wait_until(lambda: len(set(self.offsets(topic))) == 1, f"{topic} to expire")
        self.configure(topic, {"retention.ms": "-1"})


def _finish(futures):
    return [future.result(TIMEOUT_SECONDS) for future in futures.values()]


def on_kafka(broker, *topics, model="trueskill"):
    """Arguments for `serve`. Each test has a group of its own, named after its first topic."""
    named = [word for topic in topics for word in ("-t", topic)]
    return ["-b", broker.address, "-G", topics[0], "-m", model, *named]


def duel(match_id, winner, loser):
    teams = [{"players": [winner], "rank": 1}, {"players": [loser], "rank": 2}]
    return {"id": match_id, "time": "2026-05-01T12:00:00Z", "teams": teams}


def duels(first, end):
    """Matches m<first> to m<end - 1>, among so few players that their order matters."""
    return [duel(f"m{n}", f"a{n % 7}", f"b{n % 5}") for n in range(first, end)]


def rate_offline(events, model="trueskill"):
    """Each player's record after `rate` has taken the events in this order."""
    arguments = ["rate", "-", "--order", "given", "--format", "jsonl", "-m", model]
    printed = teamskill(*arguments, input=as_lines(events)).stdout
    return {record["player"]: record for record in json_lines(printed)}


def rated_ids(broker, topic, count):
    """The ids in the rated topic, once it has `count` records, which must be seq 1 to `count`."""

    def enough():
        records = broker.values(f"{topic}.rated")
        return len(records) >= count and records

    records = wait_until(enough, f"{count} rated records")
    assert [record["seq"] for record in records] == list(range(1, count + 1))
    return [record["id"] for record in records]


def assert_skills(broker, topic, expected):
    """A transaction's markers reach its topics one by one, so the skills may trail for a moment."""
    last_seq = max(record["seq"] for record in expected.values())

    def caught_up():
        skills = broker.latest(f"{topic}.skills")
        return any(record["seq"] >= last_seq for record in skills.values()) and skills

    skills = wait_until(caught_up, "the last skills")
    for player in skills | expected:
        assert skills.get(player) == expected.get(player), (
            skills.get(player),
            expected.get(player),
        )


def assert_rated_once(broker, topic, events, model="trueskill"):
    """Every event was rated once, and the skills are those of `rate` over the order taken."""
    by_id = {event["id"]: event for event in events}
    order = rated_ids(broker, topic, len(events))
    assert sorted(order) == sorted(by_id)
    assert_skills(broker, topic, rate_offline([by_id[match] for match in order], model))
    return order


def metric(service, name, pool):
    text = service.request("/metrics")[1]
    found = re.search(rf'^teamskill_{name}{{pool="{re.escape(pool)}"}} (\S+)$', text, re.MULTILINE)
    return float(found[1]) if found else None


def wait_for_log(service, words):
    wait_until(lambda: words in service.log(), f"`{words}` in the log")

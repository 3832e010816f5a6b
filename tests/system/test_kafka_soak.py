"""A stream survives kills of the service and the broker, and a pause of the owner.

TEAMSKILL_SOAK=full runs the long form.
"""

import json
import os
import random
import signal
import subprocess
import threading
import time
from typing import NamedTuple

from cluster import Cluster, assert_skills, on_kafka
from harness import PROGRAM, json_lines, teamskill, wait_until

MODEL = "chemistry"
PARTITIONS = 3


class Soak(NamedTuple):
    matches: int
    players: int
    service_kills: int
    broker_kills: int


FORMS = {"short": Soak(40_000, 2_000, 4, 1), "full": Soak(2_000_000, 50_000, 50, 5)}
FORM = FORMS[os.environ.get("TEAMSKILL_SOAK", "short")]


class Feeder(threading.Thread):
    """Sends the lines steadily, as far as it has been allowed, and through outages."""

    def __init__(self, cluster, topic, lines):
        super().__init__(daemon=True)
        self.producer = cluster.producer({"queue.buffering.max.messages": len(lines)})
        self.topic, self.lines, self.allowed = topic, lines, 0

    def run(self):
        sent = 0
        while sent < len(self.lines):
            end = min(sent + 200, self.allowed)
            for n in range(sent, end):
                self.producer.produce(self.topic, self.lines[n], partition=n % PARTITIONS)
            sent = end
            self.producer.poll(0)
            time.sleep(0.01)
        self.producer.flush()


def status_of(service, topic):
    try:
        return json.loads(service.request(f"/v1/pools/{topic}/status")[1])
    except OSError:
        assert service.process.poll() is None, "serve has exited"
        return {}


def owner_beyond(services, topic, seq):
    """The instance that is rating, once it has passed `seq`."""

    def owner():
        for service in services:
            status = status_of(service, topic)
            if status.get("state") == "rating" and status["seq"] > seq:
                return service
        return None

    return wait_until(owner, f"an owner past seq {seq}", timeout=600)


def rated_order(broker, topic):
    """The ids that a read_committed consumer sees, which must come as seq 1, 2, 3 and so on."""
    command = ["kcat", "-q", "-C", "-e", "-b", broker.address, "-t", f"{topic}.rated"]
    with subprocess.Popen(
        [*command, "-X", "isolation.level=read_committed"], stdout=subprocess.PIPE
    ) as kcat:
        order = []
        for line in kcat.stdout:
            record = json.loads(line)
            order.append(record["id"])
            assert record["seq"] == len(order)
        return order


def test_every_match_counts_once(start_broker, serve, topic, tmp_path):
    history = tmp_path / "history.jsonl"
    with history.open("wb") as out:
        size = ["--matches", str(FORM.matches), "--players", str(FORM.players), "--seed", "4"]
        subprocess.run([PROGRAM, "generate", *size], stdout=out, check=True)
    lines = history.read_bytes().splitlines(keepends=True)

    broker = start_broker()
    cluster = Cluster(broker)
    cluster.create(topic, PARTITIONS)
    arguments = [*on_kafka(broker, topic, model=MODEL), "--checkpoint-interval", FORM.matches // 20]
    services = [serve(*arguments, "--standby") for _ in range(2)]
    feeder = Feeder(cluster, topic, lines)
    feeder.start()

    blows = ["kill"] * FORM.service_kills + ["kill the broker"] * FORM.broker_kills + ["pause"]
    draw = random.Random(4)
    draw.shuffle(blows)
    for blow, allowed in zip(blows, range(1, len(blows) + 1), strict=True):
        # Each blow lands just after a fresh share of the stream has begun to be rated.
        before, feeder.allowed = feeder.allowed, allowed * FORM.matches // (len(blows) + 1)
        owner = owner_beyond(services, topic, before)
        time.sleep(draw.uniform(0, 0.1))
        if blow == "kill":
            owner.kill()
            owner.start(ready=False)
        elif blow == "kill the broker":
            broker.kill()
            broker.start()
        else:
            owner.process.send_signal(signal.SIGSTOP)
            owner_beyond([other for other in services if other is not owner], topic, before)
            owner.process.send_signal(signal.SIGCONT)
    feeder.allowed = FORM.matches
    owner_beyond(services, topic, FORM.matches - 1)

    statuses = [service.wait_for_events(FORM.matches, topic) for service in services]
    assert statuses[0]["checksum"] == statuses[1]["checksum"]
    # The input has no repeats, so a duplicate would be a record that was read twice.
    assert (statuses[0]["duplicates"], statuses[0]["rejected"]) == (0, 0)
    order = rated_order(broker, topic)
    by_id = {json.loads(line)["id"]: line for line in lines}
    assert sorted(order) == sorted(by_id)

    history.write_bytes(b"".join(by_id[match] for match in order))
    rate = ["rate", history, "--order", "given", "--format", "jsonl", "-m", MODEL]
    printed = json_lines(teamskill(*rate, timeout=900).stdout)
    assert_skills(broker, topic, {record["player"]: record for record in printed})

"""Several instances in one consumer group.

`pytest -s -k takes_over` prints how long each kind of failover took.
"""

import json
import signal
import time

import pytest
from cluster import assert_rated_once, duels, on_kafka
from harness import TIMEOUT_SECONDS, wait_until


def pool_entries(service):
    return {entry["pool"]: entry for entry in service.json("/v1/pools")["pools"]}


def owned(service):
    return {name for name, entry in pool_entries(service).items() if entry["state"] == "rating"}


def wait_for_even_shares(services, pools):
    def shares():
        found = [owned(service) for service in services]
        even = all(len(share) == len(pools) // len(services) for share in found)
        return even and set().union(*found) == set(pools) and found

    return wait_until(shares, "the pools to spread evenly")


def seq_at(service, pool):
    status, text, _ = service.request(f"/v1/pools/{pool}/status")
    return json.loads(text).get("seq") if status == 200 else None


@pytest.fixture
def pools(cluster, topic):
    names = [f"{topic}-{n}" for n in range(6)]
    for name in names:
        cluster.create(name)
    return names


def test_a_standby_takes_over_from_a_killed_instance(broker, serve, pools):
    services = [serve(*on_kafka(broker, *pools), "--standby", ready=False) for _ in range(3)]
    for service in services:
        wait_until(service.is_ready, "serve to be ready")
    shares = wait_for_even_shares(services, pools)
    for pool in pools:
        broker.produce(pool, duels(0, 50))
    for service in services:
        for pool in pools:
            service.wait_for_events(50, pool)

    victim, *survivors = services
    killed = time.monotonic()
    victim.kill()
    for pool in pools:
        broker.produce(pool, duels(50, 60))
    for pool in shares[0]:
        wait_until(lambda pool=pool: any(seq_at(s, pool) == 60 for s in survivors), "a takeover")
    print(f"\nA standby was rating {time.monotonic() - killed:.1f} s after the kill")

    after = wait_for_even_shares(survivors, pools)
    assert all(kept <= now for kept, now in zip(shares[1:], after, strict=True))
    for pool in pools:
        assert_rated_once(broker, pool, duels(0, 60))


@pytest.mark.parametrize("where", ["in place", "elsewhere"])
def test_a_lone_instance_takes_over_from_its_killed_self(broker, serve, topic, where):
    broker.produce(topic, duels(0, 50))
    service = serve(*on_kafka(broker, topic))
    service.wait_for_events(50, topic)

    killed = time.monotonic()
    service.kill()
    broker.produce(topic, duels(50, 60))
    if where == "in place":
        service.start()
    else:
        service = serve(*on_kafka(broker, topic))
    service.wait_for_events(60, topic)
    print(f"\nRestarted {where}, it was rating {time.monotonic() - killed:.1f} s after the kill")
    assert_rated_once(broker, topic, duels(0, 60))


def test_pools_move_to_a_newcomer_and_back_when_it_leaves(broker, serve, pools):
    pools = pools[:2]
    # With so long a session, only an explicit goodbye can bring the pool back in time.
    arguments = [*on_kafka(broker, *pools), "-X", "session.timeout.ms=290000"]
    first = serve(*arguments)
    for pool in pools:
        broker.produce(pool, duels(0, 20))
        first.wait_for_events(20, pool)

    second = serve(*arguments, "--advertise", "https://second.example")
    (kept,), (moved,) = wait_for_even_shares([first, second], pools)
    wait_until(lambda: pool_entries(first)[moved].get("holder") == "https://second.example")
    wait_until(lambda: pool_entries(second)[kept].get("holder") == first.url)
    status, text, _ = first.request(f"/v1/pools/{moved}/leaderboard")
    assert status == 409 and "https://second.example" in text
    broker.produce(moved, duels(20, 40))
    second.wait_for_events(40, moved)

    assert second.stop() == 0
    broker.produce(moved, duels(40, 60))
    assert_rated_once(broker, moved, duels(0, 60))


def test_a_paused_owner_is_fenced_and_rejoins(broker, serve, topic):
    broker.produce(topic, duels(0, 20))
    paused = serve(*on_kafka(broker, topic))
    paused.wait_for_events(20, topic)
    successor = serve(*on_kafka(broker, topic))

    paused.process.send_signal(signal.SIGSTOP)
    broker.produce(topic, duels(20, 40))
    successor.wait_for_events(40, topic)
    # It wakes to the same twenty matches, believing that the pool is its own.
    paused.process.send_signal(signal.SIGCONT)
    wait_until(lambda: pool_entries(paused)[topic].get("holder") == successor.url, "the rejoin")

    assert successor.stop() == 0
    broker.produce(topic, duels(40, 60))
    paused.wait_for_events(60, topic)
    assert_rated_once(broker, topic, duels(0, 60))


def test_a_standby_with_an_old_checkpoint_is_not_ready_until_it_has_caught_up(broker, serve, topic):
    broker.produce(topic, duels(0, 100))
    owner = serve(*on_kafka(broker, topic))
    standby = serve(*on_kafka(broker, topic), "--standby")
    standby.wait_for_events(100, topic)
    assert standby.stop() == 0
    broker.produce(topic, duels(100, 20_000))
    live = owner.wait_for_events(20_000, topic)

    standby.start()
    assert standby.json(f"/v1/pools/{topic}/status")["checksum"] == live["checksum"]
    assert (seq_at(standby, topic), owned(standby)) == (20_000, set())


def test_another_group_is_refused_before_it_can_fence_the_owner(broker, serve, topic):
    broker.produce(topic, duels(0, 10))
    owner = serve(*on_kafka(broker, topic))
    owner.wait_for_events(10, topic)
    undisturbed = owner.log()

    intruder = serve(
        "-b", broker.address, "-t", topic, "-G", "other", "-m", "trueskill", ready=False
    )
    assert intruder.process.wait(TIMEOUT_SECONDS) == 1
    assert "group" in intruder.log().splitlines()[-1]
    broker.produce(topic, duels(10, 20))
    owner.wait_for_events(20, topic)
    assert "warning" not in owner.log().removeprefix(undisturbed)


def test_trouble_with_one_pool_stops_only_that_pool(broker, cluster, serve, pools, topic):
    good, unsafe = pools[:2]
    cluster.create(f"{unsafe}.journal")
    service = serve(*on_kafka(broker, good, unsafe, f"{topic}-absent"), ready=False)

    broker.produce(good, duels(0, 10))
    wait_until(lambda: f"{good}.rated" in cluster.topics(), "the good pool's topics")
    assert_rated_once(broker, good, duels(0, 10))
    assert service.request("/readyz")[0] == 503
    assert pool_entries(service)[unsafe]["state"] == "stopped"

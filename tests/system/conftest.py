"""Fixtures for tests that drive the built program. The helpers behind them are in harness.py."""

import uuid

import pytest
from cluster import Cluster
from harness import Broker, Service


@pytest.fixture(scope="session")
def broker():
    """One broker for the whole run. Tests keep apart by using their own `topic`."""
    shared = Broker()
    try:
        shared.start()
        yield shared
    finally:
        shared.stop()


@pytest.fixture
def start_broker():
    """Starts a broker of the test's own, to crash or to configure, with `./dev kafka` options."""
    brokers = []

    def start(*options):
        brokers.append(Broker(*options))
        brokers[-1].start()
        return brokers[-1]

    yield start
    for started in brokers:
        started.stop()


@pytest.fixture
def topic():
    return f"matches-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def serve(tmp_path):
    """Starts `teamskill serve ARGUMENTS` on a free port and a new state folder."""
    services = []

    def start(*arguments, ready=True, **options):
        services.append(Service(tmp_path / f"serve-{len(services)}", arguments, **options))
        services[-1].start(ready)
        return services[-1]

    yield start
    for service in services:
        service.kill()
        print(service.log())  # pytest shows this only for a test that failed.


@pytest.fixture(scope="session")
def cluster(broker):
    """The shared broker's admin interface."""
    return Cluster(broker)

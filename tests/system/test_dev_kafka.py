"""What other tests assume of `./dev kafka`."""


def test_records_survive_a_crash(start_broker, topic):
    broker = start_broker("--scram", "ana:secret")
    broker.produce(topic, [{"n": 1}, {"n": 2}])

    broker.kill()
    broker.start()

    assert broker.values(topic) == [{"n": 1}, {"n": 2}]

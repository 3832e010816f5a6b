"""SCRAM over TLS on a real broker, with the password shown nowhere."""

import pytest
from cluster import assert_rated_once, duels
from confluent_kafka import libversion
from harness import TIMEOUT_SECONDS, Broker, require_tool, run

PASSWORD = "kept-from-every-log"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-noenc", "-keyout", key, "-out", certificate]
    run(require_tool("openssl"), *request, *subject)
    (folder / "keystore.pem").write_text(key.read_text() + certificate.read_text())
    return certificate


@pytest.fixture(scope="module")
def secured(certificate):
    """Its SCRAM listener, which keeps the name SASL_PLAINTEXT, speaks TLS."""
    protocols = "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT"
    broker = Broker(
        *("--scram", f"rater:{PASSWORD}"),
        *("--set", f"listener.security.protocol.map={protocols}"),
        *("--set", "ssl.keystore.type=PEM"),
        *("--set", f"ssl.keystore.location={certificate.with_name('keystore.pem')}"),
    )
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


@pytest.fixture
def login(secured, certificate, topic, tmp_path):
    """Arguments for `serve`, with the credentials in a file."""
    properties = tmp_path / "kafka.properties"
    properties.write_text(
        f"# As kcat reads it\nbootstrap.servers={secured.scram_address}\n"
        f"security.protocol=SASL_SSL\nssl.ca.location={certificate}\nacks=all\n"
        f"sasl.mechanisms=SCRAM-SHA-256\nsasl.username=rater\nsasl.password={PASSWORD}\n"
    )
    return ["-F", properties, "-t", topic, "-G", topic, "-m", "trueskill"]


# Python's client comes from the same packages as the program's.
@pytest.mark.skipif(libversion()[1] < 0x02060100, reason="SCRAM on Kafka 4 needs librdkafka 2.6.1")
def test_the_service_works_and_keeps_the_password_to_itself(secured, serve, login, topic):
    secured.produce(topic, duels(0, 20))
    service = serve(*login, "-X", "debug=conf,security,broker", "--log-level", "debug")
    service.wait_for_events(20, topic)
    assert_rated_once(secured, topic, duels(0, 20))

    pages = ["/metrics", "/readyz", "/v1/pools", f"/v1/pools/{topic}/status"]
    shown = "".join(service.request(page)[1] for page in pages)
    assert service.stop() == 0
    assert "sasl.password" in service.log()
    assert PASSWORD not in shown + service.log()
    stored = [path.read_bytes() for path in service.state.rglob("*") if path.is_file()]
    assert stored and not any(PASSWORD.encode() in content for content in stored)


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("sasl.password=not-the-right-one", "authentication"),
        ("ssl.ca.location=probe", "certificate"),
    ],
)
def test_a_refused_login_ends_the_service_with_the_cause(serve, login, mistake, named):
    service = serve(*login, "-X", mistake, ready=False)
    assert service.process.wait(TIMEOUT_SECONDS) == 1
    assert named in service.log().splitlines()[-1].lower()
    assert "not-the-right-one" not in service.log() and PASSWORD not in service.log()

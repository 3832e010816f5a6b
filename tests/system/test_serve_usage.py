"""Likely mistakes in starting `serve` each get one line that says what to do."""

import pytest
from harness import free_port, teamskill


def refusal(*arguments, status):
    done = teamskill("serve", *arguments, check=False)
    assert done.returncode == status
    (line,) = done.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "--topic"),
        (["-t", "my matches"], "no topic name"),
        (["-t", "m", "-t", "m"], "twice"),
        (["-t", "m", "-t", "m.rated"], "another pool's output"),
        (["-t", "m", "-X", "linger=5"], "linger"),
        (["-t", "m", "-X", "isolation.level=read_uncommitted"], "aborted records"),
        (["-t", "m", "-X", "group.id=mine"], "--group"),
        (["-t", "m", "-F", "absent.properties"], "absent.properties: No such file"),
    ],
)
def test_wrong_kafka_options(arguments, advice):
    assert advice in refusal("-b", f"127.0.0.1:{free_port()}", *arguments, status=2)


@pytest.mark.parametrize("arguments", [["-t", "matches"], ["--standby"]])
def test_kafka_options_without_a_broker(arguments):
    assert "--brokers" in refusal(*arguments, status=2)


def test_a_port_or_a_state_folder_in_use(serve, tmp_path):
    running = serve()
    taken, free = f"127.0.0.1:{running.port}", f"127.0.0.1:{free_port()}"
    assert "--listen" in refusal("--listen", taken, "--state", tmp_path / "other", status=1)
    assert str(running.state) in refusal("--listen", free, "--state", running.state, status=1)

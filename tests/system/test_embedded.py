"""`serve` with no broker, through kills, a full disk and a rival process."""

import http.client
import json
import os
import random
import resource
import threading
import time

from harness import free_port, teamskill, wait_until
from ladders import exported, generated, rated_plainly

# The long form: TEAMSKILL_SOAK=full pytest tests/system/test_embedded.py -k kill
MATCHES, KILLS = (2_000_000, 50) if os.environ.get("TEAMSKILL_SOAK") == "full" else (40_000, 6)


def send_until_acknowledged(service, events, seqs):
    """Sends in order, repeating what got no answer, and notes the seq promised for each event."""
    while len(seqs) < len(events):
        try:
            status, text, _ = service.post_matches(events[len(seqs) : len(seqs) + 500])
        except OSError, http.client.HTTPException:
            status = None
        if status == 200:
            seqs.extend(result["seq"] for result in json.loads(text)["results"])
        else:
            time.sleep(0.02)


def test_no_acknowledged_match_is_lost_to_a_kill(serve):
    events = generated(MATCHES, MATCHES // 10)
    service = serve("--checkpoint-interval", MATCHES // 20)
    seqs = []
    sender = threading.Thread(
        target=send_until_acknowledged, args=(service, events, seqs), daemon=True
    )
    sender.start()

    dice = random.Random(1)
    for due in sorted(dice.randrange(MATCHES * 9 // 10) for _ in range(KILLS)):
        while len(seqs) < due:
            assert service.process.poll() is None
            time.sleep(dice.uniform(0, 0.005))
        service.kill()
        service.start(ready=False)
    wait_until(lambda: not sender.is_alive(), "the last acknowledgement", timeout=600)
    service.kill()
    service.start()

    assert seqs == list(range(1, MATCHES + 1))
    assert service.json("/v1/pools/matches/status")["rated"] == MATCHES
    assert exported(service) == rated_plainly(events)


def test_sigterm_drains_and_a_restart_brings_the_history_back(serve):
    events = generated(2000, 100)
    service = serve()
    service.post_matches(events)
    last = "/v1/pools/matches/matches/" + json.loads(events[-1])["id"]
    record = service.json(last)
    status = service.json("/v1/pools/matches/status")

    assert service.stop() == 0
    assert len(list(service.state.glob("matches/checkpoint-*"))) == 1
    service.start()
    assert service.json("/v1/pools/matches/status")["checksum"] == status["checksum"]
    assert service.json(last) == record


def test_a_full_disk_refuses_events_and_the_service_resumes_by_itself(serve):
    events = generated(3000, 100)
    service = serve()
    service.post_matches(events[:1000])
    (journal,) = service.state.glob("matches/journal-*")

    def limit_files(size):
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit_files(journal.stat().st_size + 100)
    status, text, _ = service.post_matches(events[1000:2000])
    assert status == 503 and journal.name in text
    assert service.request("/readyz")[0] == 503
    assert "no event was taken" in service.post_matches(events[2000:])[1]
    assert service.json("/v1/pools/matches/status")["seq"] == 1000
    assert service.log().count("is stalled") == 1

    limit_files(resource.RLIM_INFINITY)
    wait_until(service.is_ready)
    assert service.post_matches(events[1000:])[0] == 200
    service.kill()
    service.start()
    assert exported(service) == rated_plainly(events)


def test_two_processes_cannot_share_a_state_folder(serve):
    service = serve()
    rival = teamskill(
        "serve", "--state", service.state, "--listen", f"127.0.0.1:{free_port()}", check=False
    )
    assert rival.returncode == 1
    assert "in use by another process" in rival.stderr


def test_another_model_than_the_state_holds_is_refused(serve):
    service = serve("--model", "elo")
    service.stop()
    other = teamskill(
        "serve", "--state", service.state, "--listen", f"127.0.0.1:{service.port}", check=False
    )
    assert other.returncode == 1
    assert "start with -m elo" in other.stderr

"""The HTTP API, on an embedded service."""

import http.client
import itertools
import json
import socket
import threading
from urllib.parse import quote

import pytest
from harness import json_lines, teamskill, wait_until
from openapi_check import DescribedApi

ODD_IDS = ["<img src=x>", "a/b?c", "名前", "100%", "a+b #c", 'q"\\\n', "history", "..", "x" * 256]


def match(winners, losers, **fields):
    return {"teams": [{"players": winners, "rank": 1}, {"players": losers, "rank": 2}]} | fields


def lineup(*teams, **fields):
    return {"teams": [{"players": list(team)} for team in teams]} | fields


@pytest.fixture
def api(serve):
    return DescribedApi(serve("--leaderboard-min-matches", 2))


@pytest.fixture(scope="module")
def history():
    return teamskill("generate", "--matches", 3000, "--players", 120, "--seed", 6).stdout


@pytest.fixture
def league(serve, history):
    api = DescribedApi(serve())
    assert api.send(json_lines(history))["rated"] == 3000
    return api


def test_each_posted_event_gets_its_fate(api):
    first = match(["a"], ["b"], id="m1")
    receipt = api.send([first, "", "{", first, match(["b"], ["a"], id="m1"), match(["a"], ["a"])])
    fates = [
        (r["result"], r.get("seq"), r.get("reason"), r.get("line")) for r in receipt["results"]
    ]
    assert fates == [
        ("rated", 1, None, None),
        ("rejected", None, "malformed", 3),
        ("duplicate", 1, None, None),
        ("rejected", None, "conflict", 5),
        ("rejected", None, "invalid", 6),
    ]
    status = api.get("status")
    assert [status[key] for key in ("rated", "duplicates", "rejected", "players")] == [1, 1, 3, 2]
    assert api.send([])["results"] == []

    refusal = api.post("matches", match(["a"], [], id="m2"), status=422)
    assert api.get("matches/m2")["message"] == refusal["message"]
    assert api.get("rejections?limit=1")["rejections"][0]["id"] == "m2"
    api.get("matches/m3", status=404)


def test_any_id_works_in_a_url(api):
    api.send([match([name], ["rival"], id=name) for name in ODD_IDS])
    for name in ODD_IDS:
        segment = quote(name, safe="")
        assert api.get(f"players/{segment}")["player"] == name
        assert api.get(f"players/-?id={segment}")["player"] == name
        assert api.get(f"players/{segment}/history")["history"][0]["id"] == name
        assert api.get(f"matches/{segment}")["teams"][0]["players"][0]["player"] == name
    api.get("players/%FF", status=404)
    api.get("players/100%", status=400)


def test_records_equal_those_that_rate_prints(league, history, tmp_path):
    rated = tmp_path / "rated.jsonl"
    printed = teamskill("rate", "-", "--format", "jsonl", "--rated", rated, input=history).stdout
    listed = [record for record in json_lines(printed) if record["matches"] >= 5]

    def unranked(records):
        return [record | {"rank": None} for record in records]

    pages = [league.get(f"leaderboard?offset={at}&limit=50") for at in (0, 50, 100, 150)]
    board = [record for page in pages for record in page["players"]]
    assert unranked(board) == unranked(listed)
    assert (pages[0]["seq"], pages[0]["total"]) == (3000, len(listed))
    for place, record in enumerate(board, 1):
        assert record["rank"] == league.get(f"players/{record['player']}")["rank"] == place

    records = json_lines(rated.read_text())
    for record in records[::97]:
        assert league.get(f"matches/{record['id']}") == record | {"result": "rated"}
    name = board[0]["player"]
    seats = [
        (record["seq"], seat["mu_before"], seat["mu"], team["win_probability"])
        for record in reversed(records)
        for team in record["teams"]
        for seat in team["players"]
        if seat["player"] == name
    ]
    shown = league.get(f"players/{name}/history?limit=30")["history"]
    assert [(m["seq"], m["mu_before"], m["mu"], m["win_probability"]) for m in shown] == seats[:30]


def test_each_mode_has_its_own_order(league):
    everyone = league.get("leaderboard?limit=1000")["players"]
    modes = league.get("status")["modes"]
    assert len(modes) > 1
    for mode in modes:
        skills = {p["player"]: p["modes"].get(mode, {"matches": 0}) for p in everyone}
        wanted = sorted((-s["rating"], name) for name, s in skills.items() if s["matches"] >= 5)
        board = league.get(f"leaderboard?mode={mode}&limit=1000")["players"]
        assert [p["player"] for p in board] == [name for _, name in wanted]
        assert league.get(f"players/{wanted[3][1]}?mode={mode}")["rank"] == 4
    assert league.get("leaderboard?mode=unplayed")["players"] == []


def test_partnerships_equal_those_that_rate_prints(league, history, tmp_path):
    teamskill("rate", "-", "--subgroups", tmp_path / "groups.jsonl", input=history)
    groups = json_lines((tmp_path / "groups.jsonl").read_text())
    pairs = [group for group in groups if len(group["players"]) == 2]
    pairs.sort(key=lambda pair: (-pair["rating"], pair["players"]))
    best = league.get("subgroups?size=2&limit=40")["subgroups"]
    assert best == [pair for pair in pairs if pair["matches"] >= 5][:40]

    name = best[0]["players"][1]
    partners = league.get(f"players/{name}/partners?limit=1000")["partners"]
    assert all({p["partner"], name} == set(p["players"]) for p in partners)
    own = [pair for pair in pairs if name in pair["players"]]
    own.sort(key=lambda pair: pair["matches"] < 5)
    assert [p | {"partner": None} for p in partners] == [p | {"partner": None} for p in own]


def test_a_provisional_player_has_a_record_and_no_rank(api):
    api.send([match(["a"], ["b"]), match(["a"], ["c"])])
    assert [p["player"] for p in api.get("leaderboard")["players"]] == ["a"]
    record = api.get("players/b")
    assert (record["provisional"], record["rank"], record["matches"]) == (True, None, 1)


def test_a_read_is_what_the_next_match_starts_from_and_changes_nothing(api):
    api.send([match(["a", 7], ["b", "c"], time="2020-01-01", mode="ctf")] * 30)
    later = "2021-01-01T00:00:00Z"
    before = api.get("players/a")
    read = api.post("lookup", {"players": ["a", 7, "new"], "at": later})["players"]
    assert read[0]["sigma"] == api.get(f"players/a?at={later}")["sigma"] > before["sigma"]
    assert (read[1]["player"], read[2]["matches"]) == ("7", 0)
    forecast = api.post("predict", lineup(["new", "a"], [7, "b"], at=later, mode="slayer"))
    assert api.get("players/a") == before
    api.get("players/new", status=404)

    api.send([match(["new", "a"], [7, "b"], id="next", time=later, mode="slayer")])
    record = api.get("matches/next")
    seats = {seat["player"]: seat for team in record["teams"] for seat in team["players"]}
    for player in read:
        seat = seats[player["player"]]
        assert (seat["mu_before"], seat["sigma_before"]) == (player["mu"], player["sigma"])
    assert record["quality"] == forecast["quality"]
    assert record["teams"][0]["win_probability"] == forecast["teams"][0]["win_probability"]


def gap(forecast):
    return abs(forecast["teams"][0]["win_probability"] - forecast["teams"][1]["win_probability"])


def test_balance_equals_predicting_every_split(league):
    names = [p["player"] for p in league.get("leaderboard")["players"]][::9][:8]
    party = names[:2]

    def seats(team):
        return [{"id": name, "party": "p" if name in party else None} for name in team]

    gaps = sorted(
        gap(league.post("predict", lineup(seats([*party, *two]), seats({*names[2:]} - {*two}))))
        for two in itertools.combinations(names[2:], 2)
    )
    answer = league.post("balance", {"players": names, "parties": [party], "limit": 100})
    assert [gap(split) for split in answer["splits"]] == gaps
    relisted = league.post("balance", {"players": seats(names[::-1]), "limit": 100})
    assert relisted == answer


def test_matchmake_beats_arrival_order(league):
    names = sorted(p["player"] for p in league.get("leaderboard?limit=99")["players"])
    tickets = [{"id": f"t{i}", "players": [name]} for i, name in enumerate(names)]
    formed = league.post("matchmake", {"tickets": tickets, "team_size": 4})
    placed = [n for m in formed["matches"] for team in m["teams"] for n in team["players"]]
    assert sorted(placed + [ticket["players"][0] for ticket in formed["waiting"]]) == names
    assert len(formed["matches"]) >= 11

    as_they_came = [lineup(names[i : i + 4], names[i + 4 : i + 8]) for i in range(0, 96, 8)]
    unmatched = sum(gap(league.post("predict", teams)) for teams in as_they_came)
    assert sum(map(gap, formed["matches"])) < unmatched / 3


def test_bad_requests_name_their_fault(api):
    queue = {"team_size": 1}
    for path, body, fault in [
        ("lookup", "{", "not JSON"),
        ("lookup", "[" * 100_000, "not JSON"),
        ("lookup", {"players": ["a", ""]}, "players[1]"),
        ("lookup", {"players": list(range(10_001))}, "at most 10000"),
        ("lookup", {"players": [], "at": "soon"}, "at:"),
        ("predict", lineup(["a"], ["a"]), "twice"),
        ("predict", lineup(["a"]), "at least 2"),
        ("balance", {"players": ["a", "b", "a"]}, "twice"),
        ("balance", {"players": list(range(257))}, "at most 256"),
        ("balance", {"players": ["a", "b"], "teams": 0}, "teams:"),
        ("balance", {"players": ["a", "b"], "teams": 1.5}, "teams:"),
        ("balance", {"players": ["a", "b"], "parties": [["a", "z"]]}, "parties[0]"),
        ("balance", {"players": ["a", "b"], "parties": [["a", "b"]]}, "keep them whole"),
        ("matchmake", {"tickets": []}, "team_size"),
        ("matchmake", queue | {"tickets": [{"players": ["a", "b"]}]}, "tickets[0].players"),
        ("matchmake", queue | {"tickets": [{"players": ["a"]}] * 2}, "twice"),
        ("matchmake", queue | {"tickets": [{"players": [1], "waited_seconds": -1}]}, "waited"),
    ]:
        assert fault in api.post(path, body, status=400)["message"]
    for query in ("limit=0", "limit=1001", "limit=ten", "offset=-1"):
        assert query.split("=")[0] in api.get(f"leaderboard?{query}", status=400)["message"]
    assert api.post("matchmake", queue | {"tickets": []})["matches"] == []
    assert api.service.request("/v1/pools/other/status")[0] == 404
    assert api.service.request("/v1/pools/matches/predict")[0] == 405
    assert api.service.request("/assets/..%2Findex.html")[0] == 404
    api.post("admin/reboot", {}, status=404)


def test_a_seasons_table_stays_and_an_erased_player_leaves_every_answer(api):
    pair = [{"id": "secret", "party": 1}, {"id": "b", "party": 1}]
    api.send(
        [match(pair, ["c", "d"], id=f"m{i}") for i in range(3)] + [match(["secret"], ["secret"])]
    )
    closing = [(p["player"], p["mu"]) for p in api.get("leaderboard")["players"]]
    api.post("admin/season", {"name": "2026/spring"})
    api.send([match(["c"], ["secret"], id="later")])
    assert [season["name"] for season in api.get("seasons")["seasons"]] == ["2026/spring"]
    assert [(p["player"], p["mu"]) for p in api.get("seasons/2026%2Fspring")["players"]] == closing
    api.get("seasons/autumn", status=404)

    paths = [
        "leaderboard",
        "subgroups",
        "players/b/partners",
        "matches/later",
        "seasons/2026%2Fspring",
    ]
    assert all("secret" in json.dumps(api.get(path)) for path in paths)
    api.post("admin/erase", {"player": "secret"})
    assert not any("secret" in json.dumps(api.get(path)) for path in [*paths, "rejections"])
    api.get("players/secret", status=404)
    assert [p["rank"] for p in api.get("leaderboard")["players"]] == [1, 2, 3]


def test_a_void_match_says_so_and_leaves_the_leaderboard(api):
    api.send([match(["a"], ["b"], id="m1"), match(["a"], ["b"], id="m2")])
    assert api.get("leaderboard")["total"] == 2
    api.post("admin/void", {"ids": ["m1"]})
    assert api.get("matches/m1")["result"] == "void"
    assert (api.get("leaderboard")["total"], api.get("leaderboard")["revision"]) == (0, 1)


def test_pages_beyond_the_leaders_follow_on_from_them(serve):
    api = DescribedApi(serve("-m", "trueskill", "--leaderboard-min-matches", 1))
    api.send([match([f"w{i:05}"], [f"l{i:05}"]) for i in range(6000)])
    wait_until(lambda: api.get("leaderboard?limit=1")["seq"] == 6000, "the index")
    page = api.get("leaderboard?offset=9990&limit=20")["players"]
    assert [(p["rank"], p["player"]) for p in page] == [
        (6001 + i, f"l{i:05}") for i in range(3990, 4010)
    ]
    assert api.get("players/l05999")["rank"] == 12_000


def test_reads_beside_ingestion_never_see_half_a_match(serve):
    api = DescribedApi(serve("-m", "elo", "--leaderboard-min-matches", 1))
    names = [f"p{i}" for i in range(8)]
    games = [match(list(a), sorted({*names} - {*a})) for a in itertools.combinations(names, 4)]
    api.send(games)
    writer = threading.Thread(target=lambda: [api.send(games * 20) for _ in range(30)])
    writer.start()
    seen = set()
    while writer.is_alive():
        for answer in (api.post("lookup", {"players": names}), api.get("leaderboard")):
            assert {player["matches"] for player in answer["players"]} == {answer["seq"]}
            assert sum(player["mu"] for player in answer["players"]) == pytest.approx(8 * 1500)
            seen.add(answer["seq"])
    assert len(seen) > 1


def test_a_restart_brings_back_the_leaderboards(league):
    paths = [
        "leaderboard",
        "subgroups",
        f"players/{league.get('leaderboard')['players'][0]['player']}/partners",
    ]
    before = [league.get(path) for path in paths]
    league.service.kill()
    league.service.start()
    assert [league.get(path) for path in paths] == before


def test_guards_hold_over_a_real_connection(serve):
    service = serve(
        env={"TEAMSKILL_TOKEN": "sesame", "TEAMSKILL_ALLOWED_HOSTS": "one, two.example"}
    )
    token = {"Authorization": "Bearer sesame"}

    def post(headers, path="matches"):
        return service.request(f"/v1/pools/matches/{path}", match(["a"], ["b"]), headers)[0]

    assert post({}) == post({}, "admin/export") == post({"Authorization": "Bearer no"}) == 401
    assert post(token | {"Origin": "https://other.example"}) == 403
    assert post(token | {"Content-Type": "text/plain"}) == 415
    assert service.request("/v1/pools", headers={"Host": "other.example"})[0] == 403
    assert service.request("/v1/pools", headers={"Host": "two.example"})[0] == 200
    assert service.json("/v1/pools/matches/status")["rated"] == 0
    assert post(token) == post({}, "predict") == 200


def test_oversized_bodies_are_refused(api):
    assert api.post("lookup", " " * (4 * 2**20 + 1), status=413)["error"] == "too_large"
    assert api.service.post_matches(["{}"] * 100_001)[0] == 413
    connection = http.client.HTTPConnection("127.0.0.1", api.service.port, timeout=60)
    connection.request("POST", "/v1/pools/matches/lookup", (b" " * 2**20 for _ in range(5)))
    assert connection.getresponse().status == 413
    connection.close()
    assert api.get("status")["rejected"] == 0


def test_stalled_clients_hold_up_neither_others_nor_a_shutdown(api):
    stalled = [socket.create_connection(("127.0.0.1", api.service.port)) for _ in range(600)]
    for client in stalled[-300:]:
        client.sendall(b"GET /healthz HTTP/1.1\r\n")
    assert api.send([match(["a"], ["b"])])["rated"] == 1
    assert api.service.stop() == 0
    for client in stalled:
        client.close()


def test_the_service_describes_itself(api):
    api.send([match(["a"], ["b"])] * 3)
    assert api.call("/v1/pools")["pools"][0]["state"] == "rating"
    metrics = wait_until(lambda: (m := api.get("metrics"))["activity"] and m, "a sample")
    assert metrics["models"][0]["matches"] == 3
    reach = 'teamskill_budget_reach_matches{pool="matches",budget="history"} 3\n'
    assert reach in api.service.request("/metrics")[1]

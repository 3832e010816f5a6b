"""Histories as users have them, through the real program."""

import gzip
import json
import resource
import subprocess

import pytest
from harness import PROGRAM, ROOT, json_lines, shared_file, teamskill


def ratings(*arguments, **options):
    return teamskill("rate", "--format", "jsonl", *arguments, **options).stdout


def by_player(*arguments, **options):
    return {record["player"]: record for record in json_lines(ratings(*arguments, **options))}


def event(winners, losers, **fields):
    teams = [{"players": winners, "rank": 1}, {"players": losers, "rank": 2}]
    return json.dumps({**fields, "teams": teams}) + "\n"


def write(folder, content, name="history"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.fixture(scope="module")
def football():
    path = shared_file("data/football_international.csv")
    return path.read_text(encoding="utf-8"), ratings(path)


def with_rows(text, change):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(change(rows))


def with_dates(text, pattern):
    return with_rows(
        text, lambda rows: (pattern.format(*row[:10].split("-")) + row[10:] for row in rows)
    )


RESAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "header case": lambda text: text[: text.index("\n")].title() + text[text.index("\n") :],
    "blank rows": lambda text: text.replace("TRUE\n", "TRUE\n\n,,,,,,,,\n"),
    "title line": lambda text: "International results, since 1872\n\n" + text,
    "newest first": lambda text: with_rows(text, reversed),
    "day first": lambda text: with_dates(text, "{2}/{1}/{0}"),
    "month first": lambda text: with_dates(text, "{1}/{2}/{0}"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode(), 1),
}


@pytest.mark.parametrize("way", RESAVED)
def test_football_rates_the_same_however_it_was_saved(football, way, tmp_path):
    text, expected = football
    same = ratings(write(tmp_path, RESAVED[way](text))) == expected
    assert same


def test_football_has_a_home_advantage_except_on_neutral_ground(football, tmp_path):
    def home_chance(neutral):
        rated = tmp_path / "rated.jsonl"
        last = f"2026-12-01,Lyonesse,Atlantis,1,0,Friendly,X,X,{neutral}\n"
        ratings(write(tmp_path, football[0] + last), "--order", "given", "--rated", rated)
        home, away = json.loads(rated.read_text().splitlines()[-1])["teams"]
        return home["win_probability"] - away["win_probability"]

    assert home_chance("TRUE") == pytest.approx(0, abs=1e-12)
    assert home_chance("FALSE") > 0.02


def test_dates_that_fit_both_orders_get_a_message(tmp_path):
    path = write(tmp_path, "date,winner,loser\n01/02/2024,a,b\n03/04/2024,b,a\n")
    done = teamskill("rate", path, check=False)
    assert done.returncode == 1
    assert f'{path}:2: the date "01/02/2024" could be day-first or month-first' in done.stderr
    assert by_player(path, "--date-order", "day-first")["a"]["last_played"].startswith("2024-04-03")


def test_a_pipe_is_rated_as_it_comes(tmp_path):
    text = event(["a"], ["b"], time="2026-05-02") + event(["b"], ["a"], time="2026-05-01")
    path = write(tmp_path, text)
    assert ratings("-", input=text) == ratings(path, "--order", "given") != ratings(path)


def test_a_bad_row_stops_the_run_unless_skipped(tmp_path):
    good = [event(["a"], ["b"], id=1), event(["b"], ["c"], id=2)]
    path = write(tmp_path, good[0] + event(["a"], ["a"]) + event(["b"], ["a"], id=1) + good[1])
    done = teamskill("rate", path, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert f'{path}:2: player "a" is in the match twice' in done.stderr
    assert ratings(path, "--skip-invalid") == ratings("-", input="".join(good))


def test_the_dry_run_lists_every_rejection(tmp_path):
    rows = "m1,a,b,1,0\n" + "m2,a,b,x,0\n" * 12 + "m1,a,b,1,0\nm1,a,b,0,1\n"
    path = write(tmp_path, "id,home,away,home_score,away_score\n" + rows)
    done = teamskill("rate", path, "--dry-run", check=False)
    assert done.returncode == 1
    for line in range(3, 15):
        assert f'rejected {path}:{line}: column "home_score" must be a number' in done.stdout
    assert "(conflict)" in done.stdout
    assert "matches 1, draws 0, players 2, duplicates 1, rejected 13" in done.stdout


def test_an_anonymous_id_is_a_newcomer_each_time_and_gets_no_rating(tmp_path):
    config = write(tmp_path, '[input]\nanonymous_ids = ["bot"]\n', "bots.toml")
    bots = event(["a", "bot", "bot", "bot"], ["b", "bot", "bot", "bot"]) * 2
    named = "".join(event(["a", *names[:3]], ["b", *names[3:]]) for names in ("cdefgh", "ijklmn"))
    players = by_player("-", "-c", config, "-m", "trueskill", input=bots)
    assert set(players) == {"a", "b"}
    expected = by_player("-", "-m", "trueskill", input=named)
    assert players["a"]["mu"] == pytest.approx(expected["a"]["mu"], abs=1e-12)


@pytest.mark.parametrize("model", ["chemistry", "trueskill", "glicko2", "elo", "weng-lin"])
def test_quitting_never_makes_a_loss_cheaper(model):
    def after(player):
        return by_player("-", "-m", model, input=event(["x", "y"], [player, "b"]))["a"]["mu"]

    assert after({"id": "a", "weight": 0.1, "quit": True}) <= after("a")


@pytest.mark.parametrize("model", ["chemistry", "glicko"])
def test_a_match_dated_2099_ages_nobody_and_stops_no_clock(model, tmp_path):
    def rated(second_time):
        times = ["2020-01-01", second_time, "2021-01-01"]
        path = write(tmp_path, "".join(event(["a"], ["b"], time=time) for time in times))
        return ratings(path, "-m", model)

    assert rated("2099-01-01") == rated("2020-01-01") != rated("2020-07-01")


@pytest.mark.parametrize("sizes", [(7, 6), (2, 6)])
def test_uneven_teams_are_summed_unless_refused(sizes, tmp_path):
    text = event([f"a{i}" for i in range(sizes[0])], [f"b{i}" for i in range(sizes[1])])
    rated = json.loads(
        teamskill("rate", "-", "-m", "trueskill", "--rated", "-", input=text).stdout.split("\n")[0]
    )
    first, second = (team["win_probability"] for team in rated["teams"])
    assert (first > second) == (sizes[0] > sizes[1])
    config = write(tmp_path, "[input]\nrefuse_uneven_teams = true\n", "even.toml")
    assert "uneven teams" in teamskill("rate", "-", "-c", config, input=text, check=False).stderr


def player(name, kills, deaths, **fields):
    return {"id": name, "stats": {"kills": kills, "deaths": deaths}, **fields}


def match(first, second, ranks=(1, 2), scores=(None, None), **fields):
    teams = zip((first, second), ranks, scores, strict=True)
    return {**fields, "teams": [{"players": p, "rank": r, "score": s} for p, r, s in teams]}


MAPPED = {
    "outcome-words": [
        match([101, 102], [103, 104], id="a1", mode="doubles"),
        match([101, 103], [102, 104], (1, 1), id="a2", mode="doubles"),
        match(["bot", "bot"], [104, 101], (2, 1), id="a3", mode="doubles"),
    ],
    "flat-members": [
        match(
            [player("ana", 9, 2, party=1), player("bo", 5, 3, party=1)],
            [player("cy", 4, 8), player("di", 1, 6, quit=True)],
            id=7001,
            time="2026-05-01T12:00:00Z",
        ),
        match(["ana"], ["bo"], (1, 1), id=7002, time="2026-05-01T12:30:00Z"),
    ],
    "two-lists": [
        match(["ana", "bo"], ["cy", "di"], (2, 1), (3, 3), id="g1", time="2026-05-01T12:00:00Z"),
        match(["ana", "cy"], ["bo", "di"], (1, 2), (5, 1), id="g2", time="2026-05-01T12:30:00Z"),
    ],
}


@pytest.mark.parametrize("name", MAPPED)
def test_each_example_mapping_equals_its_events_in_our_format(name, tmp_path):
    example = ROOT / "examples" / "mappings" / name
    bots = write(tmp_path, '[input]\nanonymous_ids = ["bot"]\n', "bots.toml")
    ours = write(tmp_path, json.dumps(MAPPED[name], indent=1))
    mapped = ratings(f"{example}.jsonl", "-c", f"{example}.toml", "--rated", "-")
    assert mapped == ratings(ours, "-c", bots, "--rated", "-")


def test_damaged_gzip_is_refused(tmp_path):
    packed = bytearray(gzip.compress(event(["a"], ["b"]).encode()))
    packed[-5] ^= 1
    assert "damaged gzip" in teamskill("rate", write(tmp_path, bytes(packed)), check=False).stderr


def cap_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


MEBIBYTE = 1 << 20
ENDLESS = {
    "line": (b'{"id":"', b"x" * MEBIBYTE, "over the limit of 1 MiB"),
    "nesting": (b'[{"a":', b"[" * MEBIBYTE, "over the limit of 1 MiB"),
    "quoted cell": (b'winner,loser\n"', b"x" * MEBIBYTE, "over the limit of 1 MiB"),
    "match": (b"match,player,rank\n", b"m,a,1\n" * MEBIBYTE, "over the limit of 1 MiB"),
    "zeros": (b"", bytes(MEBIBYTE), "it is not text"),
    "expansion": (b"", gzip.compress(b" " * (16 * MEBIBYTE - 1) + b"\n"), "over the limit|expands"),
    "blank lines": (b"", gzip.compress((b" " * 1023 + b"\n") * 16384), "expands to over 200 times"),
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_endless_input_is_refused_under_a_memory_cap(kind):
    start, again, messages = ENDLESS[kind]
    command = [PROGRAM, "rate", "-", "--workers", "2"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, preexec_fn=cap_resources
    ) as program:
        with pytest.raises(BrokenPipeError):
            program.stdin.write(start)
            while True:
                program.stdin.write(again)
        error = program.stderr.read().decode()
    assert program.returncode == 1
    assert any(message in error for message in messages.split("|"))

"""The web page in Chromium, against a live service."""

import os
from urllib.parse import urlencode

import pytest
from harness import json_lines, require_tool, teamskill, wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ODD_IDS = ["<img src=x>", "a/b?c", "名前", "..", "a&id=b#c+%20", "w" * 256]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = require_tool("chromium")
    options.add_argument("--headless=new")
    options.add_argument("--disable-dev-shm-usage")
    # Keeps the browser's own background traffic from leaving the machine.
    options.add_argument("--no-proxy-server")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    chromedriver = Service(require_tool("chromedriver"))
    with webdriver.Chrome(options=options, service=chromedriver) as driver:
        yield driver


class Page:
    def __init__(self, browser, service):
        self.browser = browser
        self.service = service

    def open(self, view="overview", width=1280, **query):
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.browser.get("about:blank")
        self.browser.get_log("browser")
        self.browser.get(f"{self.service.url}/#/{view}?{urlencode(query)}")

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.run(script, selector)

    def shown(self, selector):
        return wait_until(lambda: self.texts(selector), selector)

    def wait_for(self, selector, text):
        wait_until(
            lambda: any(text in one for one in self.texts(selector)), f"{text} in {selector}"
        )

    def click(self, selector, text):
        """In one step, as a refresh may replace the element at any time."""
        script = """const all = [...document.querySelectorAll(arguments[0])];
                    const found = all.find((node) => node.textContent === arguments[1]);
                    found?.click();
                    return found !== undefined;"""
        wait_until(lambda: self.run(script, selector, text), f"{text} in {selector}")

    def assert_clean(self):
        assert self.texts("main img") == []
        fetched = self.run("return performance.getEntriesByType('resource').map((r) => r.name)")
        assert fetched and all(url.startswith(f"{self.service.url}/") for url in fetched)
        assert [line for line in self.browser.get_log("browser") if line["level"] == "SEVERE"] == []


def card(title):
    return f"section[aria-label='{title}']"


@pytest.fixture
def page(browser, serve):
    """The odd ids are a party that always wins, and so they top every table."""
    service = serve("--compare", "elo")
    generated = teamskill("generate", "--matches", 600, "--players", 60, "--seed", 2).stdout
    events = json_lines(generated)
    winners = {"players": [{"id": name, "party": "p"} for name in ODD_IDS], "rank": 1}
    for i in range(60):
        losers = {"players": [f"rival-{(i * 6 + seat) % 90}" for seat in range(6)], "rank": 2}
        events.append({"id": f"<b>{i}", "mode": "<i>mode", "teams": [winners, losers]})
    twice = {"players": [ODD_IDS[0]], "rank": 1}
    service.post_matches([*events, {"id": ODD_IDS[0], "teams": [twice, twice]}])
    yield Page(browser, service)
    browser.get("about:blank")


def test_the_overview_shows_the_services_figures_and_follows_them(page):
    page.open()
    assert page.shown(".tile strong")[0] == "660"
    models = page.service.json("/v1/pools/matches/metrics")["models"]
    for row, model in zip(page.shown(f"{card('Models')} tbody tr"), models, strict=True):
        assert row.startswith(model["model"]) and f"{model['log_loss']:.4f}" in row
    assert len(page.shown(f"{card('Calibration')} path.line")) == 2
    page.wait_for(f"{card('Rejections')} td", f'"{ODD_IDS[0]}" is in the match twice')

    page.service.post_matches([{"teams": [{"players": [n], "rank": n} for n in (1, 2)]}])
    page.wait_for(".tile strong", "661")
    for chart in ("Throughput", "Latency", "Lag"):
        page.shown(f"{card(chart)} path.line")
    page.assert_clean()

    page.service.kill()
    page.wait_for("#trouble", "not answering")


def test_every_id_is_text_and_leads_to_its_player(page):
    page.open("leaderboard", mode="<i>mode")
    for name in ODD_IDS:
        page.click(f"{card('Leaderboard')} a", name)
        assert page.shown("h1") == [name]
        record = page.service.json("/v1/pools/matches/players/-?" + urlencode({"id": name}))
        assert page.shown(".tile strong")[:2] == [f"#{record['rank']}", f"{record['rating']:.2f}"]
        page.shown(f"{card('Skill over time')} polygon.band")
        assert set(page.shown(f"{card('Best partners')} a")) == set(ODD_IDS) - {name}
        assert page.shown(f"{card('Recent matches')} .id")[0] == "<b>59"
        page.assert_clean()
        page.browser.back()


def test_the_leaderboard_pages_and_the_search_finds_or_says_not(page):
    names = [p["player"] for p in page.service.json("/v1/pools/matches/leaderboard")["players"]]
    page.open("leaderboard")
    assert page.shown(f"{card('Leaderboard')} a") == names[:25]
    page.click("button", "Next")
    wait_until(lambda: page.texts(f"{card('Leaderboard')} a") == names[25:50], "the next page")

    search = page.browser.find_element(By.ID, "find-id")
    search.send_keys("a/b?c", Keys.ENTER)
    page.wait_for(".tile", "Rank")
    search.send_keys("!", Keys.ENTER)
    page.wait_for("h2", "No player has this id")


def test_a_what_if_match_is_forecast_and_balanced(page):
    def chances(teams):
        return [f"{team['win_probability']:.1%}" for team in teams]

    page.open("what-if")
    page.shown(".chance")
    teams = [ODD_IDS[:2], ["rival-1", "<img src=new>"]]
    for box, team in zip(page.browser.find_elements(By.TAG_NAME, "textarea"), teams, strict=True):
        box.clear()
        box.send_keys("\n".join(team))
    body = {"teams": [{"players": team} for team in teams]}
    forecast = page.service.json("/v1/pools/matches/predict", body)
    page.wait_for(f"{card('Line-up')} .id", "<img src=new> (new)")
    assert page.texts(".chance") == chances(forecast["teams"])

    page.click("button", "Balance teams")
    fairest = page.service.json("/v1/pools/matches/balance", {"players": teams[0] + teams[1]})
    wait_until(lambda: page.texts(".chance") == chances(fairest["splits"][0]["teams"]), "balance")
    assert page.texts("main img") == []


def test_every_view_fits_a_phone(page):
    for view, ready in [
        ("overview", f"{card('Top players')} a"),
        ("leaderboard", "td a"),
        ("player", "td a"),
        ("what-if", "td a"),
    ]:
        page.open(view, width=360, id=ODD_IDS[-1])
        page.shown(ready)
        assert page.run("return document.documentElement.scrollWidth") <= 360, view


def test_the_theme_follows_the_system_until_it_is_switched(page):
    def is_dark():
        colour = page.run("return getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    page.open()
    for scheme in ("light", "dark"):
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        assert is_dark() == (scheme == "dark")
    page.browser.find_element(By.ID, "theme").click()
    page.open()
    assert not is_dark()


def test_a_page_on_another_origin_cannot_post(page, serve):
    page.browser.get(f"{serve().url}/healthz")
    script = """const [url, done] = arguments;
        const body = '{"teams":[{"players":["x"],"rank":1},{"players":["y"],"rank":2}]}';
        const json = {"Content-Type": "application/json"};
        Promise.allSettled([
          fetch(url, {method: "POST", body, mode: "no-cors"}),
          fetch(url, {method: "POST", body, headers: json}),
        ]).then((tries) => done(tries.map((one) => one.status)));"""
    url = f"{page.service.url}/v1/pools/matches/matches"
    # The first is sent without asking, and so it is the service that must refuse it.
    assert page.browser.execute_async_script(script, url) == ["fulfilled", "rejected"]
    assert page.service.json("/v1/pools/matches/status")["rated"] == 660

"""The page, in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from support.doors import EXAMPLE, command
from support.logs import append, chat, step

KEY = "ghp_" + "a1B2c3D4e5" * 4
HOSTILE = '</div><script>document.title="run"</script><img src="x.png" onerror="document.title=\'run\'">'


@pytest.fixture
def view():
    """Opens a log's page. No page may raise an error or ask for anything."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        trouble = []

        def view(log, scheme="light"):
            url = "file://" + json.loads(command("view", log, "--no-open", "--json").stdout)["path"]
            page = browser.new_page(color_scheme=scheme, viewport={"width": 1280, "height": 900})
            page.on("pageerror", trouble.append)
            page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
            page.on("request", lambda request: request.url == url or trouble.append(request.url))
            page.goto(url)
            return page

        yield view
        assert trouble == []


def test_every_ref_is_a_link_to_its_event(view):
    page = view(EXAMPLE)
    targets = page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    assert len(targets) > 100
    assert page.evaluate("targets => targets.filter(each => !document.getElementById(each.slice(1)))", targets) == []
    page.locator("#compactions a:visible").nth(5).click()
    assert page.locator("details:target").get_attribute("open") is not None


def test_it_follows_the_light_or_dark_setting(view):
    brightness = "getComputedStyle(document.body)[name].match(/\\d+/g).slice(0, 3).reduce((a, b) => a + +b, 0) / 765"
    for scheme, sign in (("light", 1), ("dark", -1)):
        page = view(EXAMPLE, scheme)
        paper, ink = (page.evaluate(f"name => {brightness}", name) for name in ("backgroundColor", "color"))
        assert sign * (paper - ink) > 0.6


def test_log_text_stays_text_and_secrets_are_masked(view, home):
    log = chat(home / "log.jsonl", f"{HOSTILE} {KEY}", HOSTILE, cwd=HOSTILE)
    page = view(append(log, *step(HOSTILE, {"command": HOSTILE}, KEY)))
    assert page.title() != "run" and page.locator("img").count() == 0
    assert HOSTILE in page.locator(".event .text").first.text_content()
    assert KEY not in page.content()


def test_the_filter_finds_one_of_5000_events(view, home):
    page = view(chat(home / "log.jsonl", *(f"Message number n{n}x, and some more words." for n in range(5000))))
    page.fill("#words", "n4321x")
    assert page.locator("#shown").text_content() == "1 of 5,000 events"
    assert page.locator(".event:not([hidden]) mark").text_content() == "n4321x"

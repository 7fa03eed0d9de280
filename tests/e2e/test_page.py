"""The page in headless Chromium, from its server and from a file."""

import json
import os
import re
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from support.doors import command
from support.logs import chat
from support.pages import HOSTILE, KEY, eventful_log, page_server

PATIENCE = 60_000  # Milliseconds. Nothing here is timed, and the machine may be busy.
FORK = "0f0f0f0f-1111-4222-8333-444444444444"
LOOKS = {"wide-light": (1280, "light"), "narrow-dark": (400, "dark")}
OTHER_LOOKS = {"wide-dark": (1280, "dark"), "narrow-light": (400, "light")}
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One archive, its server and its files, for all the tests: none of them changes it."""
    home = tmp_path_factory.mktemp("site")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "UNABRIDGED_ARCHIVE": str(home / "archive.db")}
    logs = {"main": eventful_log(home / "s1.jsonl")}
    logs["long"] = chat(home / "long.jsonl", *(f"Message n{n}x." for n in range(10_000)), sessionId="s2", cwd="/mill")
    small = chat(home / "s3.jsonl", "Plan the harvest.", "Planned.", sessionId="s3", cwd="/farm")
    fork = chat(Path(shutil.copy(small, home / f"{FORK}.jsonl")), "Sow the barley.", sessionId=FORK, cwd="/farm")
    helper = home / "s3/subagents/agent-a.jsonl"
    chat(helper, "Count the sheep.", "Forty ewes.", sessionId="s3", cwd="/farm", isSidechain=True, agentId="a")
    command("import", small, fork, helper, env=env)
    files = {
        name: json.loads(command("view", log, "--no-open", "--json", env=env).stdout) for name, log in logs.items()
    }
    with page_server(env=env) as url, sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags, env=env)
        yield SimpleNamespace(browser=browser, url=url, origin=url.partition("/#")[0], files=files)


@pytest.fixture
def browse(site):
    """Opens a session, or with no name the archive. No page may raise an error or ask another place for anything."""
    contexts, trouble = [], []

    def browse(door="served", look="wide-light", name="main"):
        width, scheme = (LOOKS | OTHER_LOOKS)[look]
        contexts.append(site.browser.new_context(color_scheme=scheme, viewport={"width": width, "height": 800}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        url = site.url.replace("/#", f"/sessions/{site.files[name]['session']}#") if name else site.url
        url = Path(site.files[name]["path"]).as_uri() if door == "file" else url
        allowed = url if door == "file" else site.origin
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(allowed) or trouble.append(request.url))
        page.goto(url)
        settle(page)
        if name:
            expect(page.locator("#compactions")).to_be_attached()
        if name == "main":
            expect(page.locator(".our-card")).to_be_visible()
        return page

    yield browse
    found = list(trouble)
    for context in contexts:
        context.close()
    assert found == []


@pytest.fixture(params=["served", "file"])
def door(request):
    return request.param


@pytest.fixture(params=LOOKS)
def page(request, browse, door):
    return browse(door, request.param)


def settle(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def find(page, words):
    page.fill("#words", words)
    settle(page)


def show(page, value):
    page.select_option("#show", value)
    settle(page)


def back(page):
    page.evaluate("new Promise(done => { addEventListener('popstate', () => done(), {once: true}); history.back() })")
    settle(page)


def is_in_sight(locator):
    """Nothing covers or clips it. A row that has just come into view is drawn only a frame or two later."""
    return locator.evaluate("""async element => {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        const box = element.getClientRects()[0];
        return Boolean(box) && [box.left + 2, box.right - 2].every(
            x => element.contains(document.elementFromPoint(x, box.top + Math.min(10, box.height / 2))));
    }""")


def top_of(locator):
    return pytest.approx(locator.bounding_box()["y"], abs=2)


def test_figures_markers_and_verdicts_say_what_the_log_says(page):
    first, second, preview = page.locator(".compaction > summary").all()
    expect(first).to_contain_text("167,671 before, 39,300 after (client's counts)")
    expect(second).to_contain_text("41,000 before, 21,500 after (client's counts)")
    expect(preview).to_contain_text("It has replaced nothing")
    expect(page.locator("#peak")).to_contain_text("at most 167,671, by the client's count")
    expect(page.locator(".cut")).to_have_count(2)
    expect(page.locator(".marker text")).to_have_text(["1+"])
    page.click(".marker")
    account = page.locator(".compaction").first
    expect(account.locator(".dropped")).to_contain_text("settle_ledger")
    expect(account.locator(".findings")).to_contain_text("ranked after the original events, since it lacks key names")
    expect(account.locator(".findings")).to_contain_text("All are still in the archive")
    expect(account.locator(".our-card")).to_contain_text("settle_ledger")
    expect(account.locator(".our-card")).not_to_contain_text("sum up the quarter")
    assert not re.search("probe|anchor-not", account.locator(".findings").inner_text())


def test_back_returns_to_the_pointer_and_a_new_tab_leaves_this_one_alone(page):
    pointer = page.locator(".our-card a").last
    pointer.scroll_into_view_if_needed()
    top, target = top_of(pointer), pointer.get_attribute("href").replace("at=", "")
    with page.context.expect_page() as opened:
        pointer.click(modifiers=["ControlOrMeta"])
    expect(opened.value.locator(f"{target}.target")).to_have_attribute("open", "")
    assert pointer.bounding_box()["y"] == top and "at=" not in page.url
    page.bring_to_front()
    pointer.click()
    settle(page)
    assert is_in_sight(page.locator(f"{target}[open] > summary")) and not is_in_sight(pointer)
    back(page)
    assert pointer.bounding_box()["y"] == top and is_in_sight(pointer)
    expect(pointer).to_be_focused()


def test_the_filter_finds_phrases_in_the_log_alone(page):
    find(page, "Amber  heron")
    expect(page.locator("#shown")).to_contain_text("14 of")
    assert is_in_sight(page.locator(".start mark").first)
    page.locator(".event > summary > b").first.click()
    expect(page.locator(".event .text mark")).to_have_text("amber heron")
    for notice in ("leaves out", "Read on", "chars"):
        find(page, notice)
        expect(page.locator("#nothing")).to_contain_text("No event matches")


def test_a_long_event_opens_at_the_match_and_is_read_to_its_end(browse):
    page = browse()
    find(page, "buried needle")
    page.locator(".event > summary > b").click()
    expect(page.locator(".text mark")).to_have_text("buried needle")
    assert is_in_sight(page.locator(".text mark"))
    while count := page.locator("button.gap").count():
        size = len(page.locator(".event .text").text_content())
        page.locator("button.gap").nth(count - 1).press("Enter")
        page.wait_for_selector(".event .text:focus")
        assert len(page.locator(".event .text").text_content()) > size
    text = page.locator(".event .text").text_content()
    assert text.count("of the dump\n") == 24_000 and text.endswith("the last line")


def test_a_file_says_what_it_leaves_out_and_could_not_search(browse):
    page = browse("file")
    expect(page.locator("#left-out")).to_contain_text("the middle of 1 event longer than 200,000 characters")
    find(page, "buried needle")
    expect(page.locator("#nothing")).to_contain_text("the middle of 1 long event, which could not be searched")
    find(page, "the last line")
    page.locator(".event > summary > b").click()
    expect(page.locator(".gap")).to_contain_text("--serve")
    assert is_in_sight(page.locator(".text mark"))


def test_the_filter_outlasts_a_chapter_link_and_back_and_clearing_it_keeps_the_place(page):
    find(page, "amber heron")
    page.locator("#chapters").evaluate("chapters => chapters.open = true")
    page.locator("#chapters a:visible").nth(6).click()
    settle(page)
    expect(page.locator("#words")).to_have_value("amber heron")
    expect(page.locator(".event")).to_have_count(14)
    row = page.locator("#" + page.evaluate("document.activeElement.parentElement.id"))
    expect(row).to_contain_text("row 30")
    row.locator("summary > b").click()
    expect(row).to_have_attribute("open", "")
    top = top_of(row)
    find(page, "")
    assert page.locator(".event").count() > 14 and row.bounding_box()["y"] == top
    show(page, "reply")
    back(page)
    back(page)
    expect(page.locator("#words")).to_have_value("amber heron")
    expect(page.locator("#show")).to_have_value("")
    expect(page.locator(".event")).to_have_count(14)


def test_the_users_words_failures_and_turns_taken_back(page):
    expect(page.locator(".taken-back", has_text="Fortran").first).to_contain_text("taken back")
    show(page, "said")
    expect(page.locator(".event.result .start")).to_have_text("leave the invoices alone")
    expect(page.locator(".event.prompt", has_text="/tidy")).to_have_count(1)
    expect(page.locator(".event.injected .start")).to_have_text("Sort the imports of every module.")
    expect(page.locator(".event.reply")).to_have_count(0)
    show(page, "failed")
    expect(page.locator(".event > summary")).to_contain_text([re.compile("failed.*test_sum"), "refused"])
    expect(page.locator(".event")).to_have_count(2)


def test_by_keyboard_alone(page):
    def tab_to(selector, most):
        for _ in range(most):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"{selector} is more than {most} tabs away.")

    tab_to(".dropped", 12)
    page.keyboard.press("ArrowRight")
    name = page.locator(":focus code").inner_text()
    page.keyboard.press("Enter")
    expect(page.locator(".target .text mark").first).to_have_text(name)
    page.keyboard.press("/")
    page.keyboard.type("is sound")
    expect(page.locator("#shown")).to_contain_text("70 of")
    settle(page)
    tab_to(".event > summary", 4)
    for key in ["Tab"] * 30 + ["Shift+Tab"] * 29:
        page.keyboard.press(key)
    assert is_in_sight(page.locator(":focus"))
    page.keyboard.press("Enter")
    expect(page.locator(".event[open] .text")).to_have_text("Part 1 is sound.")


@pytest.mark.parametrize("look", LOOKS | OTHER_LOOKS)
def test_it_fits_the_window_follows_the_scheme_and_log_text_stays_text(browse, door, look):
    page = browse(door, look)
    brightness = "getComputedStyle(document.body)[name].match(/\\d+/g).slice(0, 3).reduce((a, b) => a + +b, 0) / 765"
    paper, ink = (page.evaluate(f"name => {brightness}", name) for name in ("backgroundColor", "color"))
    assert (paper - ink if "light" in look else ink - paper) > 0.6
    page.locator("#chapters").evaluate("chapters => chapters.open = true")
    title = page.locator("#chapters a span").nth(3)
    title.scroll_into_view_if_needed()
    expect(title).to_contain_text("Now look at part")
    assert is_in_sight(title) and page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert HOSTILE in page.locator(".event .text").first.text_content()
    find(page, "<img src")
    expect(page.locator(".start mark")).to_have_count(3)
    assert page.title() != "run" and page.locator("img").count() == 0 and KEY not in page.content()


def test_a_long_session_holds_only_a_window_of_rows(browse, door):
    page = browse(door, name="long")
    assert page.locator(".event").count() <= 200
    page.locator("#words").press_sequentially("n8765x")
    expect(page.locator(".start mark")).to_have_text(["n8765x"])
    expect(page.locator("#shown")).to_have_text("1 of 10,000 events")
    page.locator(".event > summary > b").click()
    expect(page.locator(".event .text")).to_be_visible()
    find(page, "")
    page.locator("#earlier").press("Enter")
    expect(page.locator(".event").first).to_contain_text("n8645x")
    page.locator("#later").evaluate("button => button.scrollIntoView()")
    expect(page.locator(".event", has_text="n8900x")).to_be_attached()


@pytest.mark.parametrize("look", LOOKS)
def test_the_archive_leads_from_session_to_session(browse, look):
    page = browse(look=look, name="")
    assert "token" not in page.url and page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    farm = page.locator(".project", has_text="/farm")
    expect(farm.locator("em")).to_have_text(["subagent", "fork"])
    page.keyboard.press("/")
    page.keyboard.type("Forty ewes")
    expect(page.locator(".hit mark").first).to_have_text("Forty ewes")
    page.locator(".hit").first.press("Enter")
    expect(page.locator(".target .text mark")).to_have_text("Forty ewes")
    page.locator(".parent a").press("Enter")
    expect(page.locator("h1")).to_contain_text("Plan the harvest")
    expect(page.locator("#compactions")).to_be_attached()
    page.evaluate("setTimeout(() => history.back())")
    expect(page.locator(".target .text mark")).to_have_text("Forty ewes")
    page.evaluate("setTimeout(() => history.back())")
    expect(page.locator("#words")).to_have_value("Forty ewes")
    page.fill("#words", "<img src")
    expect(page.locator(".hit mark").first).to_have_text("<img src")
    assert page.locator("img").count() == 0


def test_another_origin_can_read_nothing(browse, site, home):
    page = browse(name="").context.new_page()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=home)) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/", timeout=PATIENCE)
        other.shutdown()
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]
    attempt = "([url, headers]) => fetch(url, {headers, credentials: 'include'}).then(() => 'read', () => 'refused')"
    token = site.url.partition("=")[2]
    for headers in ({}, {"Authorization": f"Bearer {token}"}):
        assert page.evaluate(attempt, [f"{site.origin}/api/projects", headers]) == "refused"
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text, timeout=PATIENCE):
        page.evaluate(
            "src => document.body.append(Object.assign(document.createElement('iframe'), {src}))", site.origin
        )

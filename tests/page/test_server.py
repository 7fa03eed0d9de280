"""The page's server, as a real process."""

import os
import socket
import sys
import time
from contextlib import contextmanager

import httpx2
import pytest

from support.doors import EXAMPLE, command
from support.logs import chat
from support.pages import KEY, eventful_log, page_server


@contextmanager
def client(*arguments):
    with page_server(*arguments) as url:
        origin, token = url.partition("/#")[0].partition("/sessions")[0], url.partition("#token=")[2]
        with httpx2.Client(base_url=origin, headers={"Authorization": f"Bearer {token}"}, timeout=120) as http:
            yield http


def test_only_our_own_page_with_the_token_reads_anything():
    with client(EXAMPLE, "--serve", "--no-open") as http:
        answer = http.get("/api/projects")
        assert http.base_url.host == "127.0.0.1" and "Billing webhooks" in answer.text
        assert answer.headers["referrer-policy"] == "no-referrer" and answer.headers["cache-control"] == "no-store"
        assert "default-src 'none'" in answer.headers["content-security-policy"] and "set-cookie" not in answer.headers
        refused = [
            ({"Authorization": ""}, 401),
            ({"Authorization": "Bearer wrong"}, 401),
            ({"Host": "rebound.example"}, 421),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ]
        assert [(each, http.get("/api/projects", headers=each).status_code) for each, _ in refused] == refused
        assert http.post("/api/projects").status_code == 405
        assert "Billing" not in http.get("/", headers={"Authorization": ""}).text


@pytest.mark.skipif(os.name == "nt", reason="The stand-in for a browser is a script.")
def test_the_address_that_the_browser_is_started_with_works_once(home, monkeypatch):
    browser = home / "browser"
    browser.write_text(f"#!{sys.executable}\nimport os, sys\nos.symlink(sys.argv[1], 'address')")
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    with client("--open") as http:
        for _ in range(1200):
            if not (home / "address").is_symlink():
                time.sleep(0.05)
        ticket = {"Authorization": "Bearer " + str((home / "address").readlink()).partition("#token=")[2]}
        assert http.get("/api/projects", headers=ticket).status_code == 401
        assert f"Bearer {http.get('/api/token', headers=ticket).json()}" == http.headers["Authorization"]
        assert http.get("/api/token", headers=ticket).status_code == 401


async def test_answers_are_masked_name_bad_input_and_end_when_a_session_is_forgotten(library, home):
    session = await library.import_log(eventful_log(home / "s1.jsonl"))
    with client() as http:

        def get(name, **parameters):
            return http.get(f"/api/sessions/{session}/{name}", params=parameters)

        answers = [get("opening"), get("overview"), get("text", id=f"{session}-1"), get("part", key="preview")]
        answers += [get("rows", ids=f"{session}-1"), http.get("/api/search", params={"q": "settle_ledger"})]
        assert all(answer.status_code == 200 and KEY not in answer.text for answer in answers)
        assert f"{session}-1" in get("matches", q=KEY).json()
        assert "whole number" in get("text", id=f"{session}-1", start="-1").text
        assert "longer than" in get("matches", q="x" * 5000).text
        assert [get("text", id="x").status_code, get("part", key="x").status_code] == [404, 404]
        await library.forget(session, preview=False)
        assert "forgotten" in get("text", id=f"{session}-1").text
        assert session not in http.get("/api/projects").text


async def test_a_page_that_is_loaded_again_has_the_logs_new_turns(library, home):
    session = await library.import_log(log := chat(home / ".claude/projects/p/s1.jsonl", "One.", "Two."))
    with client() as http:
        assert len(http.get(f"/api/sessions/{session}/opening").json()["ids"]) == 2
        chat(log, "Three.")
        assert len(http.get(f"/api/sessions/{session}/opening").json()["ids"]) == 3


async def test_a_subagent_and_its_parent_each_have_their_own_events(library, home):
    parent = await library.import_log(chat(home / "s1.jsonl", "One.", "Two."))
    log = chat(home / "s1/subagents/agent-a.jsonl", "Three.", isSidechain=True, agentId="a")
    child = await library.import_log(log)
    with client() as http:
        ids = [http.get(f"/api/sessions/{each}/opening").json()["ids"] for each in (child, parent)]
    assert ids == [[f"{child}-1"], [f"{parent}-1", f"{parent}-2"]]


def test_options_that_cannot_work_are_named():
    assert "Name it" in command("view", "--output", "page.html", check=False).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in command("view", "--port", taken.getsockname()[1], check=False).stderr

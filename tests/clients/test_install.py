import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.doors import command
from unabridged.clients.config_files import read_config
from unabridged.clients.host import InstallMode
from unabridged.clients.hosts import NAMES, get_host
from unabridged.clients.install import apply, installed_mode, plan_install, plan_removal
from unabridged.clients.parts import OwnFile, windows_command_line
from unabridged.errors import BadInputError

OWNERS = {
    ".json": '\ufeff{\r\n  // mine\r\n  "other": {"a": [1, 2,]}, /* too */\r\n  "z": "é"\r\n}\r\n',
    ".toml": '# mine\nmodel = "x"  # too\n\n[mcp_servers.other]\ncommand = "y"\n',
    ".yml": "# mine\n- id: other  # too\n  disabled: true\n",
}


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def carry_out(plan):
    for change in plan.changes:
        apply(change)
    return plan.changes


def settings_of_claude(home):
    return json.loads((home / ".claude" / "settings.json").read_text())


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("is_new", [True, False])
def test_it_keeps_all_else_is_idempotent_and_is_undone_exactly(home, name, is_new):
    host = get_host(name)
    shared = [part.path for part in (host.server(), *host.other_parts()) if not isinstance(part, OwnFile)]
    for path in () if is_new else shared:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(OWNERS[path.suffix].encode())
    before = files(home)
    assert carry_out(plan_install(host))
    assert host.server().installed()["command"] == sys.executable and installed_mode(host) is host.default_mode
    assert is_new or all(b"mine" in data and b"too" in data for path, data in files(home).items() if path in before)
    assert plan_install(host).changes == []
    carry_out(plan_removal(host))
    left = files(home)
    for part in () if is_new else host.other_parts():
        if getattr(part, "header", None):  # The version that a hooks file needs may be the owner's.
            assert b"unabridged" not in left.pop(part.path)
            del before[part.path]
    assert left == before


def test_the_choice_to_keep_the_summary_lasts_until_it_is_changed(home):
    host = get_host("claude-code")
    for options, mode in [
        ([], InstallMode.REPLACE),
        (["--keep-summary"], InstallMode.KEEP),
        ([], InstallMode.KEEP),
        (["--replace-summary"], InstallMode.REPLACE),
        (["--remove", "--replace-summary"], InstallMode.KEEP),
        (["--remove"], None),
    ]:
        command("install", "claude-code", *options)
        assert installed_mode(host) is mode and (home / ".claude/skills/unabridged").exists() == (
            mode is InstallMode.REPLACE
        )
    assert files(home) == {}


def test_the_reading_tools_are_allowed_beside_the_owners_rules(home):
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text('{"permissions": {"allow": ["Bash(ls)"]}}')
    command("install", "claude-code")
    allowed = settings_of_claude(home)["permissions"]["allow"]
    assert allowed[:3] == ["Bash(ls)", "mcp__unabridged__search", "mcp__unabridged__read_event"]
    assert "mcp__unabridged__compact" not in allowed
    command("install", "claude-code", "--remove")
    assert settings_of_claude(home) == {"permissions": {"allow": ["Bash(ls)"]}}


def test_an_older_hook_is_updated_without_changing_when_the_owners_hooks_run(home):
    ours, theirs = ({"type": "command", "command": line} for line in ("unabridged hook claude-code", "echo hi"))
    (home / ".claude").mkdir()
    hooks = {"SessionStart": [{"matcher": "compact", "hooks": [theirs, ours | {"timeout": 99}]}]}
    (home / ".claude" / "settings.json").write_text(json.dumps({"hooks": hooks}))
    command("install", "claude-code")
    first, second = settings_of_claude(home)["hooks"]["SessionStart"]
    assert first == {"matcher": "compact", "hooks": [theirs]}
    assert second["matcher"] == "compact|clear" and second["hooks"][0]["timeout"] == 99


def test_with_no_host_it_shows_the_changes_for_those_it_finds_and_asks(home):
    assert "No host was found" in command("install", check=False).stderr
    for folder in (".claude", ".cursor"):
        (home / folder).mkdir()
    declined = command("install", input="n\n")
    assert "claude-code, cursor" in declined.stderr and "mcp.json" in declined.stdout and files(home) == {}
    assert "--yes" in command("install", input="", check=False).stderr and files(home) == {}
    command("install", "--replace-summary", input="y\n")
    modes = {name: mode for name in NAMES if (mode := installed_mode(get_host(name)))}
    assert modes == {"claude-code": InstallMode.REPLACE, "cursor": InstallMode.KEEP}
    command("install", "--remove", "--yes")
    assert files(home) == {}


def test_codex_gives_up_its_summary_only_while_our_hook_is_trusted(home, monkeypatch):
    host, config = get_host("codex"), home / ".codex" / "config.toml"
    done = command("install", "codex", "--replace-summary", check=False)
    assert done.returncode == 1 and "/hooks" in done.stderr and "token_budget" not in config.read_text()
    untrusted = config.read_text()
    assert "required = true" in untrusted
    with monkeypatch.context() as patch:  # The end-to-end tests have the real Codex trust it.
        patch.setattr(host, "why_not_replace", str)
        carry_out(plan_install(host, InstallMode.REPLACE))
    assert tomllib.loads(config.read_text())["features"] == {"token_budget": True}
    assert "/hooks" in command("status").stdout and "/hooks" in command("doctor", check=False).stdout
    command("install", "codex", check=False)
    assert config.read_text() == untrusted


def test_another_compaction_provider_of_openclaws_is_left_alone(home):
    config = home / ".openclaw" / "openclaw.json"
    text = '{"agents": {"defaults": {"compaction": {"provider": "theirs"}}}}'
    config.parent.mkdir()
    config.write_text(text)
    done = command("install", "openclaw", check=False)
    assert "another compaction provider" in done.stderr and installed_mode(get_host("openclaw")) is InstallMode.KEEP
    command("install", "openclaw", "--remove")
    assert json.loads(config.read_text()) == json.loads(text)


def test_openclaws_json5_is_edited_and_left_as_it_was_written(home):
    config = home / ".openclaw" / "openclaw.json"
    text = """// it's mine
{
  agents: { defaults: { workspace: '~/a "b" // c: \\'d\\',]', nullable: [1.5, true, 'x'] } },
  mcp: {
    servers: {
      $docs: { command: "uvx" },
    },
  },
}
"""
    config.parent.mkdir()
    config.write_text(text)
    command("install", "openclaw")
    defaults = read_config(config)["agents"]["defaults"]
    assert defaults["workspace"] == "~/a \"b\" // c: 'd',]" and defaults["compaction"] == {"provider": "unabridged"}
    assert list(read_config(config)["mcp"]["servers"]) == ["$docs", "unabridged"]
    command("install", "openclaw", "--remove")
    assert config.read_text().split() == text.split()


def test_a_token_budget_that_the_owner_set_is_left_alone(home):
    config, text = home / ".codex" / "config.toml", "[features]\ntoken_budget = true\n"
    config.parent.mkdir()
    config.write_text(text)
    done = command("install", "codex", "--keep-summary", check=False)
    assert "a card replaces its summary" in done.stdout and "A setting of your own" in done.stderr
    command("install", "codex", "--remove")
    assert config.read_text() == text


def test_claude_desktops_msix_build_gets_the_entry_in_its_own_folder(home, monkeypatch):
    package = home / "Local" / "Packages" / "Claude_pzs8sxrjxfjjc"
    package.mkdir(parents=True)
    monkeypatch.setenv("LOCALAPPDATA", str(home / "Local"))
    command("install", "claude-desktop")
    assert list(files(home)) == [package / "LocalCache/Roaming/Claude/claude_desktop_config.json"]


@pytest.mark.parametrize(
    ("program", "spelt"),
    [
        (r"C:\py\python.exe", "C:/py/python.exe"),
        (r"C:\Users\Ann O'Dea\python.exe", 'C:/"Users/Ann O\'Dea/python.exe"'),
        (r"C:\a $b\python.exe", "C:/'a $b/python.exe'"),
    ],
)
def test_on_windows_a_hooks_command_never_begins_with_a_quote(program, spelt):
    assert windows_command_line([program, "hook", "codex"]) == f"{spelt} hook codex"


@pytest.mark.parametrize("text", ['{"a": ', "[1]", '{"hooks": 3}'])
def test_a_file_that_cannot_be_parsed_is_left_alone_and_so_are_the_others(home, text):
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text(text)
    before = files(home)
    done = command("install", "claude-code", check=False)
    assert done.returncode == 1 and "settings.json" in done.stderr and files(home) == before


def test_a_dry_run_shows_the_change_and_writes_nothing(home):
    assert '+    "unabridged"' in command("install", "cursor", "--dry-run").stdout
    assert files(home) == {}
    with pytest.raises(BadInputError, match="does not let a card"):
        plan_install(get_host("cursor"), InstallMode.REPLACE)


def test_doctor_follows_the_chain_and_names_the_fix(home):
    command("install", "cursor")
    assert "ok     cursor: the server starts, hooks are set" in command("doctor").stdout
    (home / ".cursor" / "hooks.json").unlink()
    assert "hooks are missing" in command("doctor", check=False).stdout
    (home / ".cursor" / "mcp.json").write_text(json.dumps({"mcpServers": {"unabridged": {"command": "/gone"}}}))
    done = command("doctor", check=False)
    assert done.returncode == 1 and "does not start" in done.stdout and "Run: unabridged install cursor" in done.stdout


def test_toml_with_dotted_keys_keeps_its_meaning(home):
    host, text = get_host("codex"), 'mcp_servers.a.command = "x"\nsandbox_mode = "read-only"\n'
    host.server().path.parent.mkdir()
    host.server().path.write_text(text)
    carry_out(plan_install(host))
    config = tomllib.loads(host.server().path.read_text())
    assert config["sandbox_mode"] == "read-only" and list(config["mcp_servers"]) == ["a", "unabridged"]
    assert plan_install(host).changes == []
    carry_out(plan_removal(host))
    assert host.server().path.read_text() == text


def test_doctor_names_a_plugin_from_an_older_release(home):
    command("install", "claude-code")
    (home / ".claude/skills/unabridged/hooks/command.js").write_text("export const HOOK = [];")
    assert "is from an older release" in command("doctor", check=False).stdout
    command("install", "claude-code")
    assert "ok     claude-code" in command("doctor").stdout


def test_another_name_for_the_same_python_is_no_fault(home):
    running = Path(sys.executable)
    others = [each for each in running.parent.glob("python*") if each != running and each.samefile(running)]
    if not others:
        pytest.skip("this Python has only one name")
    subprocess.run([others[0], "-m", "unabridged", "install", "claude-code"], check=True, capture_output=True)
    assert "ok     claude-code" in command("doctor").stdout
    assert plan_install(get_host("claude-code")).changes == []

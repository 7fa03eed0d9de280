import json
import sys
import tomllib

import pytest

from support.doors import command
from unabridged.clients.install import apply, plan_install, plan_removal, read_config
from unabridged.clients.known import clients, get_client
from unabridged.errors import BadInputError

OWNERS = {
    ".json": '\ufeff{\r\n  // mine\r\n  "other": {"a": [1, 2,]}, /* too */\r\n  "z": "é"\r\n}\r\n',
    ".toml": '# mine\nmodel = "x"  # too\n\n[mcp_servers.other]\ncommand = "y"\n',
    ".yml": "# mine\n- id: other  # too\n  disabled: true\n",
}
NAMES = ["claude-code", "codex", "gemini", "cursor", "vscode", "claude-desktop", "dsh"]


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def carry_out(changes):
    for change in changes:
        apply(change)
    return changes


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("is_new", [True, False])
def test_it_keeps_all_else_is_idempotent_and_is_undone_exactly(home, name, is_new):
    client = get_client(name)
    for path in () if is_new else filter(None, (client.servers_file, client.hooks_file)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(OWNERS[path.suffix].encode())
    before = files(home)
    assert carry_out(plan_install(client, replace_summary=name == "claude-code"))
    config = read_config(client.servers_file)
    assert (config if name == "dsh" else config[client.servers_key]["unabridged"])["command"] == sys.executable
    assert is_new or all(b"mine" in data and b"too" in data for path, data in files(home).items() if path in before)
    assert plan_install(client) == []
    carry_out(plan_removal(client))
    left = files(home)
    if name == "cursor" and not is_new:  # The version that its hooks file needs may be the owner's.
        assert b"unabridged" not in left.pop(client.hooks_file)
        del before[client.hooks_file]
    assert left == before


def test_the_list_of_clients_is_whole_and_codex_is_required():
    assert list(clients()) == NAMES
    assert b"required = true" in plan_install(get_client("codex"))[0].new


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
    with pytest.raises(BadInputError, match="Only claude-code"):
        plan_install(get_client("codex"), replace_summary=True)


def test_doctor_follows_the_chain_and_names_the_fix(home):
    command("install", "cursor")
    assert "ok     cursor: the server starts, hooks are set" in command("doctor").stdout
    (home / ".cursor" / "hooks.json").unlink()
    assert "hooks are missing" in command("doctor", check=False).stdout
    (home / ".cursor" / "mcp.json").write_text(json.dumps({"mcpServers": {"unabridged": {"command": "/gone"}}}))
    done = command("doctor", check=False)
    assert done.returncode == 1 and "does not start" in done.stdout and "Run: unabridged install cursor" in done.stdout


def test_toml_with_dotted_keys_keeps_its_meaning(home):
    client, text = get_client("codex"), 'mcp_servers.a.command = "x"\nsandbox_mode = "read-only"\n'
    client.servers_file.parent.mkdir()
    client.servers_file.write_text(text)
    carry_out(plan_install(client))
    config = tomllib.loads(client.servers_file.read_text())
    assert config["sandbox_mode"] == "read-only" and list(config["mcp_servers"]) == ["a", "unabridged"]
    assert plan_install(client) == []
    carry_out(plan_removal(client))
    assert client.servers_file.read_text() == text

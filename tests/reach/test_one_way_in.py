"""A tool or resource cannot forget the rules of reach, since it has no other way to a session."""

import ast

from support.doors import ROOT

PACKAGE = ROOT / "server" / "unabridged"
UNCHECKED = {
    *("get_session", "select_sessions", "sessions_with_handle", "sessions_with_id", "start_session"),
    *("SessionFilter", "EVERY_SESSION", "lineage", "ancestors", "subagents", "session_scope"),
}


def test_tools_and_resources_get_their_sessions_from_reach():
    found = {
        (path.parent.name, name.name)
        for folder in ("tools", "mcp")
        for path in (PACKAGE / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("unabridged.archive")
        for name in node.names
        if name.name in UNCHECKED
    }
    # `compact` reads a session again after writing to it.
    assert found - {("compact", "get_session")} == set()

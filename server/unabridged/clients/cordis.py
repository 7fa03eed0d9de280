"""Our rows in DeepSeek Harness's patch file.

The YAML is only composed, for the places of its nodes: a dump would lay out the owner's rows anew.
"""

import json
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

_MCP_CLIENT = """\
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: {name}
        transport: stdio
"""


def with_server(text: str, name: str, server: dict[str, Any]) -> str:
    config = _child(_find_row(_patches(text), name)[1], "config")
    if config is None:
        fields = "".join(f"        {key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in server.items())
        return _with_new_row(text, name, _MCP_CLIENT.format(name=name) + fields)
    return _with_value(text, _child(config, "command"), server["command"])


def with_plugin(text: str, name: str, module: str) -> str:
    named = _child(_find_row(_patches(text), name)[1], "name")
    return _with_value(text, named, module) if named else _with_new_row(text, name, f'      name: "{module}"\n')


def without_row(text: str, name: str) -> str:
    patch, row = _find_row(_patches(text), name)
    if patch is None or row is None:
        return text
    alone = len(patch.value) == 1 and len(patch.value[0][1].value) == 1
    node = patch if alone else row
    start = text.rfind("\n", 0, node.start_mark.index) + 1
    if text[start : node.start_mark.index].strip() != "-":
        raise ValueError(f"the row {name} does not start its line")
    text = text[:start] + text[_end(node) :].partition("\n")[2]
    return text if not text.strip() or _compose(text) else text + "[]\n"  # Comments alone are not a list.


def server_of(text: str, name: str) -> Any:
    """Our row's configuration, if there is one."""
    config = _child(_find_row(_patches(text), name)[1], "config")
    if config is None:
        return None
    return YAML(pure=True).load(" " * config.start_mark.column + text[config.start_mark.index : config.end_mark.index])


def _with_new_row(text: str, name: str, fields: str) -> str:
    text = without_row(text, name)
    if (root := _compose(text)) is not None and not root.value:  # The `[]` that an unused file holds.
        text = text[: root.start_mark.index] + text[root.end_mark.index :].removeprefix("\n")
    text = (text and text.removesuffix("\n") + "\n") + f"- insert:\n    - id: {name}\n{fields}"
    _patches(text)  # Refuses a file in a style that a block cannot be added to.
    return text


def _with_value(text: str, node: Node | None, value: str) -> str:
    if node is None or node.value == value:
        return text
    return text[: node.start_mark.index] + json.dumps(value, ensure_ascii=False) + text[node.end_mark.index :]


def _compose(text: str) -> Node | None:
    root: Node | None = YAML(pure=True).compose(text)
    return root


def _patches(text: str) -> list[Node]:
    root = _compose(text)
    if root is not None and not isinstance(root, SequenceNode):
        raise ValueError("it is not a list of patches")
    return list(root.value) if root else []


def _find_row(patches: list[Node], name: str) -> tuple[Node | None, Node | None]:
    for patch in patches:
        rows = _child(patch, "insert")
        for row in rows.value if isinstance(rows, SequenceNode) else ():
            if (identifier := _child(row, "id")) and identifier.value == name:
                return patch, row
    return None, None


def _child(node: Node | None, key: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _end(node: Any) -> int:
    """Where its text ends. A block's own end mark lies beyond the comments that follow it."""
    if isinstance(node, ScalarNode) or node.flow_style:
        return int(node.end_mark.index) - 1
    return _end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])

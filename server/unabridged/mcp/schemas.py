"""The JSON Schemas of each tool's reply and arguments. `python -m unabridged.mcp.schemas schemas` writes them."""

import inspect
import json
import sys
from pathlib import Path

from unabridged.mcp.tools import TOOLS, input_schema

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def schema_files() -> dict[str, str]:
    """Each file's text by its name."""
    schemas = {}
    for name, function in TOOLS.items():
        reply = inspect.signature(function).return_annotation
        schemas[f"{name}.json"] = reply.model_json_schema(mode="serialization")
        schemas[f"{name}.input.json"] = input_schema(function)
    return {name: json.dumps(_DIALECT | schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for file, text in schema_files().items():
        Path(sys.argv[1], file).write_text(text, encoding="utf-8")

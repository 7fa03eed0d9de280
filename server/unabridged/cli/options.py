"""Arguments and options that several commands take."""

from pathlib import Path

import click

FILE = click.Path(path_type=Path, readable=False)  # The operation says what is wrong with it, and what to try.

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
target = click.argument("target", metavar="[FILE|SESSION]", default="")

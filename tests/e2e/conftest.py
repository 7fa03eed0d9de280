from contextlib import ExitStack, closing

import pytest


@pytest.fixture
def start(home):
    """Sets a host up as its user would, and gives a way to begin conversations in one project."""
    project = home / "project"
    project.mkdir()
    with ExitStack() as stack:

        def start(kind, *options, again=False):
            if not again:
                kind.configure(home)
                kind.install(*options)
            return stack.enter_context(closing(kind(project)))

        yield start

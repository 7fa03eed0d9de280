"""Serving one client over stdin and stdout."""

import logging
import signal
from contextlib import AsyncExitStack, suppress
from functools import cache

from mcp.server.stdio import stdio_server

from unabridged.errors import BadInputError
from unabridged.library import Library
from unabridged.mcp.server import build_server

logger = logging.getLogger(__name__)


async def serve_stdio() -> None:
    """Runs until stdin closes.

    A client may refuse to start without its server, so a bad setting does not stop it: each call
    answers with the cause, until the setting is corrected.
    """
    # KeyboardInterrupt would wait for the thread that reads stdin. The archive is safe to stop at any moment.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    async with AsyncExitStack() as closing, stdio_server() as (reader, writer):

        @cache
        def open_library() -> Library:
            try:
                return closing.push_async_exit(Library())
            except BadInputError as error:
                logger.error("%s", error)
                raise

        with suppress(BadInputError):
            open_library()
        server = build_server(open_library)
        await server.run(reader, writer, server.create_initialization_options())

"""For tests of the page: its server as a user starts it, and a session that has all that it must show."""

import json
import subprocess
from contextlib import contextmanager

from support.claude_log import ChainedLog
from support.logs import said

KEY = "ghp_" + "a1B2c3D4e5" * 4
HOSTILE = '</script></div><script>document.title="run"</script><img src="x.png" onerror="document.title=\'run\'">'
REFUSAL = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the "
    "new_string was NOT written to the file). To tell you how to proceed, the user said:\nleave the invoices alone"
)
FILLER = "".join(f"line {number} of the dump\n" for number in range(12_000))
DUMP = f"{FILLER}the buried needle\n{FILLER}the last line"


@contextmanager
def page_server(*arguments, **options):
    """Gives the address, with its token."""
    line = ["unabridged", "view", "--json", *map(str, arguments or ["--no-open"])]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **options) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def save(log, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(log.lines()))
    return path


def counted_reply(log, text, tokens):
    """A reply to a request of this size, most of it cached."""
    record = said("assistant", [{"type": "text", "text": text}])
    record["message"]["usage"] = {"input_tokens": 3, "cache_read_input_tokens": tokens - 3, "output_tokens": 50}
    return log.add(record)


def eventful_log(path):
    log = ChainedLog()
    log.user(f"Repair `settle_ledger` in billing/ledger.py. {HOSTILE} {KEY}")
    counted_reply(log, f"On it. {HOSTILE}", 20_000)
    log.result(log.call(command="cat dump.txt"), DUMP)
    log.result(log.call(command="pytest -q | grep -i fail"), "FAILED tests/test_ledger.py::test_sum\n1 failed in 0.2s")
    log.result(log.call(command="rm -r invoices"), REFUSAL, failed=True)
    log.user("<command-message>tidy</command-message>\n<command-name>/tidy</command-name>")
    log.user("Sort the imports of every module.", isMeta=True)
    log.result(log.call(HOSTILE, command=HOSTILE), KEY)
    before = counted_reply(log, "Sorted.", 60_000)
    log.turn("Rewrite it all in Fortran.")
    log.tip = before
    for number in range(70):
        log.user(f"Now look at part {number} of the accounts, and say what is wrong with it.")
        output = f"{'padding ' * 30}row {number}: " + ("amber heron" if number % 5 == 0 else "heron, amber")
        log.result(log.call(command=f"cat part{number}.csv"), output)
        counted_reply(log, f"Part {number} is sound.", 61_000 + 1000 * number)
    log.compact("The accounts were looked at.", {"preTokens": 167_671})
    counted_reply(log, "Going on.", 39_300)
    log.user("Now sum up the quarter for me.")
    log.compact("The accounts were looked at, and summed up.", {"preTokens": 41_000})
    counted_reply(log, "Done.", 21_500)
    return save(log, path)

"""Quick versions of benchmarks/survival.py, and a disk that fails."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import survival
from support.doors import EXAMPLE, ROOT, command
from support.systems import WINDOWS
from synthetic import write_log
from unabridged.errors import ArchiveError


def test_a_killed_process_loses_nothing():
    assert survival.kills(5, size=5 << 20).startswith("5 kills")


def test_eight_processes_share_a_new_archive():
    assert "no error" in survival.crowd(size=1 << 20)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory as Linux reports it")
def test_memory_does_not_follow_the_size_of_the_log():
    # A child's peak starts from its parent's size, so the parent must be small.
    script = "import survival; print(survival.giant(120 << 20))"
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "benchmarks")) < 120


def test_eight_processes_migrate_an_old_archive_once(home):
    command("import", EXAMPLE)
    script = (
        "from unabridged.archive.store import migrations as m; m.MIGRATIONS += (('CREATE TABLE later (a)',),);"
        "from unabridged.__main__ import main; main()"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, "import", EXAMPLE]) for _ in range(8)]
    assert [process.wait() for process in processes] == [0] * 8
    with closing(sqlite3.connect(home / "archive.db")) as db:
        assert db.execute("SELECT count(*) FROM later").fetchone() == (0,)


async def test_a_full_disk_is_named_and_the_import_goes_on_later(library, session, home):
    log = write_log(home / "big.jsonl", 1, 2 << 20)
    async with library.archive.writing() as db:
        await db.rows("PRAGMA max_page_count = 1")
    with pytest.raises(ArchiveError, match=r"is full\. Nothing was lost"):
        await library.import_log(log)
    command("import", log)
    assert len(await library.sessions()) == 2 and (await library.check_archive()).sources == 2


def test_a_failing_write_is_a_clear_error_and_loses_nothing(home):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a process's files")
    log = write_log(home / "big.jsonl", 1, 2 << 20)
    command("import", EXAMPLE)
    done = command(
        "import", log, check=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2)
    )
    assert done.returncode == 1 and "disk" in done.stderr and "Traceback" not in done.stderr
    assert "Verified 1 source" in command("doctor").stdout


@pytest.mark.skipif(WINDOWS, reason="a folder's mode means nothing on Windows")
def test_a_read_only_folder_is_a_clear_error_and_can_still_be_read(home):
    command("import", EXAMPLE)
    log = write_log(home / "new.jsonl", 1, 1000)
    # Root writes anywhere until it gives that up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    home.chmod(0o500)
    refused, listed = (
        subprocess.run([*unprivileged, "unabridged", *arguments], capture_output=True, text=True)
        for arguments in (["import", log], ["sessions"])
    )
    home.chmod(0o700)
    assert refused.returncode == 1 and "Cannot write the archive" in refused.stderr
    assert "106 events" in listed.stdout


def test_a_damaged_page_is_a_clear_error_and_the_archive_is_never_discarded(home):
    session = command("import", EXAMPLE).stdout.split()[0]
    with closing(sqlite3.connect(home / "archive.db")) as db:
        ((page, size),) = db.execute(
            "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'events'"
        )
    with (home / "archive.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    damaged = (home / "archive.db").read_bytes()
    for arguments in (["compact", session], ["search", "retry", "--session", session], ["doctor"]):
        done = command(*arguments, check=False)
        assert done.returncode == 1 and "damaged" in done.stdout + done.stderr and "Traceback" not in done.stderr
    assert (home / "archive.db").read_bytes() == damaged

"""Settings, and the diagnostics file that must work when they do not."""

import subprocess
import sys

import pytest

from unabridged.errors import BadInputError
from unabridged.settings import load_settings

FAKE_TOKEN = "ghp_" + "k3F9a2Lm7Qx4" * 3


@pytest.fixture
def config(home, monkeypatch):
    path = home / "settings" / "config.toml"
    path.parent.mkdir()
    monkeypatch.setenv("UNABRIDGED_CONFIG", str(path))
    monkeypatch.delenv("UNABRIDGED_ARCHIVE")
    return path


def log_in_a_process(statement):
    start = "import logging; from unabridged.diagnostics import start_logging; start_logging(); "
    script = f"{start}log = logging.getLogger('unabridged.test'); {statement}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)


def test_relative_paths_are_relative_to_the_settings_file(config, home):
    config.write_text('archive = "data/a.db"\nlog_folders = ["runs", "~/more"]\n')
    settings = load_settings()
    assert settings.archive == config.parent / "data" / "a.db"
    assert settings.log_folders == (config.parent / "runs", home / "more")


@pytest.mark.parametrize("text", ["buget = 1", "archive = 3", "log_folders = [3]", 'reach = "far"', "budget ="])
def test_a_bad_setting_names_its_file(config, text):
    config.write_text(text)
    with pytest.raises(BadInputError, match=r"Bad setting.*config\.toml"):
        load_settings()


def test_diagnostics_are_masked_and_lie_beside_the_archive_though_a_setting_is_bad(config):
    config.write_text('archive = "a.db"\nbuget = 1\n')
    done = log_in_a_process(f"log.error('push with %s failed', '{FAKE_TOKEN}')")
    written = (config.parent / "a.db-diagnostics.log").read_text()
    assert "push with [masked:" in written
    assert FAKE_TOKEN not in written + done.stderr + done.stdout


def test_diagnostics_keep_the_newest_records_within_a_bound(home):
    log_in_a_process("[log.warning('%d %s', n, 'word ' * 20_000) for n in range(30)]")
    written = (home / "archive.db-diagnostics.log").read_text()
    assert len(written) < 1_300_000
    assert ": 29 word" in written.splitlines()[-1]

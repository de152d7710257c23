"""Run the command line, in this process or in another."""

import gc
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from scenewords.cli import main


def run_module(*arguments, encoding="utf-8", env=None, **options):
    """Run `python -m ARGUMENTS` on a console with `encoding`, and capture its output."""
    return subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        capture_output=True,
        encoding=encoding,
        errors="replace",
        env={**(env or os.environ), "PYTHONIOENCODING": encoding},
        **options,
    )


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, from an empty directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)

    def run_cli(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=exit_info.value.code, out=out, err=err)

    return run_cli

"""What `grade` says when bubblewrap cannot start, with a mock `bwrap` on PATH."""

import sys
from pathlib import Path

import pytest

from scenewords.teaching.sandbox import build_bubblewrap_command
from tests.support.cohort import build_stubs
from tests.support.teaching import write_submissions


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")
@pytest.mark.parametrize(
    "message",
    [
        "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
        "bwrap: setting up uid map: Permission denied",
    ],
)
def test_grade_names_the_apparmor_profile(cli, tmp_path, monkeypatch, message):
    executable = tmp_path / "bwrap"
    executable.write_text(f"#!/bin/sh\necho '{message}' >&2\nexit 1\n")
    executable.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    build_bubblewrap_command.cache_clear()
    write_submissions(ann=build_stubs())
    result = cli("grade", "student work", "--out", "out")
    assert result.status
    assert message in result.err
    assert "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict" in result.err
    assert f"/usr/bin/bwrap, which must precede {executable}" in result.err
    assert "\\n" not in result.err
    assert not Path("out").exists()

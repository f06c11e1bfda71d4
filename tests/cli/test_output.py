import errno
from pathlib import Path

import pytest

from amsel.cli import main

COMPARE = "compare misleading-start --runs 2 --queries 2 --strategies random --workers 1 --out"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch, capsys):
    def fill_the_disk(path, text, **_):
        path.write_bytes(text[:10].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    (out := tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    assert main([*COMPARE.split(), str(out)]) == 2
    assert "An earlier file is unchanged" in capsys.readouterr().err
    assert out.read_text() == "old"
    assert not list(tmp_path.glob("*.amsel-part"))


@pytest.mark.parametrize("name", [".", "absent/out.csv", "x" * 300], ids=["folder", "no folder", "long"])
def test_an_unwritable_path_is_refused_before_the_work(name, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("amsel.comparison.runner.execute", lambda *_: pytest.fail("The work began."))
    assert main([*COMPARE.split(), str(tmp_path / name)]) == 2
    assert "Cannot write" in capsys.readouterr().err

import json

import pytest

from amsel.cli import main


@pytest.fixture
def suggest(tmp_path, capsys):
    def run(table, *options):
        if isinstance(table, str):
            (tmp_path / "table.csv").write_text(table, encoding="utf-8")
            table = tmp_path / "table.csv"
        status = main(["suggest", str(table), "--json", *options])
        printed = capsys.readouterr()
        return json.loads(printed.out) if status == 0 else printed.err

    return run

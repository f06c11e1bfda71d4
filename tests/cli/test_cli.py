import socket
import tomllib

import pytest

from amsel.cli import main
from tests.support import ROOT


@pytest.mark.parametrize("arguments", [["--port", "70000"], ["--port", "x"], ["dance"]])
def test_bad_arguments_give_one_message(arguments, capsys):
    assert main(arguments) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_port_in_use(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(taken.getsockname()[1])]) == 2
    assert "Choose another --port" in capsys.readouterr().err


def test_streamlit_is_set_to_stay_private():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert (config["server"]["address"], config["server"]["showEmailPrompt"]) == ("127.0.0.1", False)
    assert (config["browser"]["gatherUsageStats"], config["client"]["showErrorDetails"]) == (False, "none")

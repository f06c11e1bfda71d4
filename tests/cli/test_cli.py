import socket
import subprocess
import sys
import tomllib

import pytest

from amsel.advisor import setup
from amsel.cli import main, parser
from amsel.comparison.experiments import EXPERIMENTS
from amsel.measurements import target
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


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("--help", 0, "usage: amsel"),
        (
            "--version",
            0,
            "amsel " + tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"],
        ),
        ("--dance", 2, "unrecognized arguments"),
        ("compare --help", 0, "--sweep"),
        ("compare dance", 2, "invalid choice"),
        ("suggest --help", 0, "--target"),
        ("suggest t.csv --target y --kind dance", 2, "invalid choice"),
    ],
)
def test_help_and_errors_load_no_numerical_library(arguments, status, said):
    program = (
        "import atexit, sys; from amsel.cli import main;"
        "atexit.register(lambda: print(*sys.modules)); sys.exit(main())"
    )
    done = subprocess.run([sys.executable, "-c", program, *arguments.split()], cwd=ROOT, capture_output=True)
    loaded = set(done.stdout.splitlines()[-1].decode().split())
    assert done.returncode == status
    assert said.encode() in done.stdout + done.stderr
    assert "amsel.cli.parser" in loaded
    assert not loaded & {"numpy", "scipy", "pandas", "sklearn"}


def test_the_parsers_choices_are_the_catalogues():
    assert tuple(name for name in EXPERIMENTS if name != "step") == parser.EXPERIMENTS
    assert tuple(setup.QUESTIONS) == parser.QUESTIONS
    assert tuple(target.KINDS) == parser.KINDS

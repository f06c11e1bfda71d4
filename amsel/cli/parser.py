"""The command line's grammar. It imports only the standard library, so that help and errors come at once."""

import argparse
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

# The keys of catalogues whose modules need NumPy. A test holds them equal.
EXPERIMENTS = ("regression", "classification", "ct-slices", "misleading-start")
QUESTIONS = ("kernel", "features", "formula")
KINDS = ("auto", "numbers", "classes")


def version() -> str:
    try:
        return metadata.version("amsel")
    except metadata.PackageNotFoundError:
        return "(not installed)"


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See {self.prog} --help.")


def build() -> argparse.ArgumentParser:
    parser = _ArgumentParser(
        prog="amsel", description="Active model selection. With no command, opens the dashboard."
    )
    parser.add_argument("--version", action="version", version=f"amsel {version()}")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="default: this machine only")
    parser.add_argument("--public-url", metavar="URL", help="where a reverse proxy shows it")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    _add_compare(subparsers)
    _add_suggest(subparsers)
    export = subparsers.add_parser(
        "export", help="write a run of Step through as one page that needs no server"
    )
    export.add_argument("source", metavar="EXAMPLE|LINK|FILE", help="such as misleading-start")
    export.add_argument("--out", type=Path, required=True, metavar="FILE.html")
    return parser


def _add_compare(subparsers: Any) -> None:
    parser = subparsers.add_parser("compare", help="compare strategies over many paired runs")
    parser.add_argument("experiment", choices=EXPERIMENTS)
    for name in ("runs", "queries", "seed", "candidates"):
        parser.add_argument(f"--{name}", type=int, metavar="N")
    for name in ("alpha", "length-scale", "amplitude", "noise"):
        parser.add_argument(f"--{name}", type=float, metavar="X")
    parser.add_argument("--strategies", metavar="a,b", help="default: the paper's six")
    parser.add_argument("--equal-weights", action="store_true", help="add the equal-weights variants")
    parser.add_argument("--sweep", action="store_true", help="add Mix at α = 0, 0.25, … 1")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--data", metavar="FILE", help="the CT slices, as CSV or UCI's zip")
    source.add_argument("--download", action="store_true", help="fetch the CT slices from UCI, once")
    parser.add_argument("--workers", type=int, metavar="N", help="default: one a core, from 2 to 4")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="write every query's metrics here")


def _numbers(listed: str) -> tuple[int, ...]:
    words = listed.replace(",", " ").split()
    if not all(word.isdecimal() for word in words):
        raise argparse.ArgumentTypeError("give numbers with commas between, as 3,7")
    return tuple(map(int, words))


def _add_suggest(subparsers: Any) -> None:
    parser = subparsers.add_parser("suggest", help="say which rows of a table to measure next")
    parser.add_argument(
        "table", metavar="TABLE", help="CSV, TSV, text or a workbook; an empty target is unmeasured"
    )
    parser.add_argument(
        "--target", required=True, metavar="COLUMN", help="or its replicates, as rep1,rep2,rep3"
    )
    parser.add_argument("--inputs", metavar="a,b", help="default: numbers, dates, and text with a few levels")
    parser.add_argument("--question", choices=QUESTIONS, help="default: kernel, or formula with --formula")
    parser.add_argument(
        "--formula",
        action="append",
        default=[],
        metavar="'NAME: EXPRESSION'",
        help="or a catalogue name, as Hill",
    )
    parser.add_argument(
        "--parameter", action="append", default=[], metavar="K=0.01..1[:log]", help="its range"
    )
    parser.add_argument("--noise", metavar="SD|LOW..HIGH", help="for formulas; default: a wide range")
    parser.add_argument(
        "--x", metavar="COLUMN", help="of the catalogue's formulas; default: the input that matters most"
    )
    parser.add_argument("--ask", metavar="a,b", help="up to 6 inputs in question; the rest are always used")
    parser.add_argument("--kind", choices=KINDS, default="auto", help="of the target")
    parser.add_argument("--missing", action="append", default=[], metavar="VALUE", help="such as -99.99")
    parser.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="for numbers such as 1,500")
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook, or a table on a sheet")
    parser.add_argument(
        "--header-row", type=int, metavar="N", help="the header's line in the file; 0 for none"
    )
    parser.add_argument(
        "--take", type=_numbers, default=(), metavar="LINE,…", help="lines set aside that are data"
    )
    parser.add_argument(
        "--failed", action="append", default=[], metavar="VALUE", help="marks a row never to propose"
    )
    parser.add_argument("--skip", type=_numbers, default=(), metavar="ROW,…", help="rows to leave out")
    parser.add_argument(
        "--keep", type=_numbers, default=(), metavar="ROW,…", help="suspected slips that are real"
    )
    parser.add_argument("--scale", action="append", default=[], metavar="COLUMN=linear|log")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write a report with plots")
    parser.add_argument("--batch", type=int, default=1, metavar="N")
    parser.add_argument("--strategy", default="maxce", metavar="ID")
    parser.add_argument("--alpha", type=float, default=0.5, metavar="X")
    parser.add_argument("--threshold", type=float, default=0.95, metavar="P", help="for a verdict")
    parser.add_argument("--budget", type=int, metavar="N", help="labelled rows at which to stop")
    parser.add_argument("--json", action="store_true")

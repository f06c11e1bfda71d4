"""The command line."""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from amsel.cli import compare, launch, suggest


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See {self.prog} --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="amsel", description="Active model selection. With no command, opens the dashboard."
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="default: this machine only")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=lambda args: launch.serve(args.host, args.port, not args.no_browser))
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    compare.add(subparsers)
    suggest.add(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot take α
    try:
        args = _parser().parse_args(argv)
        return args.run(args) or 0
    except ValueError as error:
        print("amsel:", " ".join(str(error).split()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130

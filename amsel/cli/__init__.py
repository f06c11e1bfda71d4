"""The command line. Each command is a module with a function `run`, imported only when it runs."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from amsel.cli import parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot take α
    try:
        args = parser.build().parse_args(argv)
        status = import_module(f"amsel.cli.{args.command or 'launch'}").run(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:  # the reader has had enough, as `head` has
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except ValueError as error:
        print("amsel:", " ".join(str(error).split()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130

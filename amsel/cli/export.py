"""`amsel export`."""

import argparse
import os
from urllib.parse import parse_qs, urlsplit

from amsel._util import documents
from amsel.cli import output
from amsel.figures import export
from amsel.simulation.presets import PRESETS
from amsel.simulation.scene import Scene
from amsel.simulation.tour import NAMED
from amsel.tables.files import read_bytes


def run(args: argparse.Namespace) -> None:
    output.check(args.out, args.source)
    scene = _scene(args.source.strip())
    scene.check()
    output.write(args.out, export.html(scene))


def _scene(source: str) -> Scene:
    """A link is only read, never opened."""
    if source not in NAMED and os.path.exists(source):
        return documents.load("run", Scene, read_bytes(source))
    token = parse_qs(urlsplit(source).query).get("run", [source])[0]
    if token in NAMED:
        return NAMED[token]()
    if token == source or token == "file":
        raise ValueError(
            f"'{source[:60]}' is no study file, and no link that holds a run of Step through. Give one, or an example: "
            f"{', '.join(PRESETS)}."
        )
    return documents.unpack("run", Scene, token)

"""The finished runs of a comparison that is not complete, kept beside its output so that it can go on."""

import contextlib
import hashlib
import json
from pathlib import Path

import numpy as np

from amsel._util import documents
from amsel.cli import output, parser
from amsel.comparison.runner import Plan, Results


class Journal:
    """A line that names the settings, then one for each run. A line that was cut off is passed over."""

    def __init__(self, out: Path, plan: Plan) -> None:
        self.path = out.with_name(f"{out.name}.unfinished")
        self.settings = hashlib.sha256(
            documents.dump("compare", (plan.setup, plan.seed, parser.version()))
        ).hexdigest()

    def resume(self) -> Results:
        """The runs that were made under the same settings. Any others are dropped."""
        results: Results = {}
        first, *lines = self.path.read_text(encoding="utf-8").split("\n") if self.path.is_file() else [""]
        for line in lines if first == self.settings else ():
            with contextlib.suppress(ValueError):
                method, run, outcome = json.loads(line)
                results[method, run] = {name: np.array(values) for name, values in outcome.items()}
        output.write(self.path, "".join([self.settings, *(_line(results, cell) for cell in results)]))
        return results

    def add(self, results: Results, cell: tuple[str, int]) -> None:
        # On a full disk the work goes on: only the means to resume it are lost.
        with contextlib.suppress(OSError), self.path.open("a", encoding="utf-8") as file:
            file.write(_line(results, cell))


def _line(results: Results, cell: tuple[str, int]) -> str:
    return "\n" + json.dumps([*cell, {name: values.tolist() for name, values in results[cell].items()}])

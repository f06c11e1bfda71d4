"""`amsel compare`."""

import argparse
import contextlib
import signal
import sys
from concurrent.futures import BrokenExecutor
from dataclasses import replace

import pandas as pd
from tqdm import tqdm

from amsel._util import checks
from amsel.cli import output
from amsel.cli.journal import Journal
from amsel.comparison import claims, ct, runner, trials
from amsel.comparison.experiments import EXPERIMENTS, Comparison
from amsel.simulation.pools import Pool
from amsel.tables.files import read_bytes

_OPEN = ("length_scale", "amplitude", "noise", "candidates")


def run(args: argparse.Namespace) -> int:
    comparison = _comparison(args)
    if args.workers is not None:
        checks.whole(args.workers, "The number of workers", 1, 64)
    if args.out:
        output.check(args.out, args.data)
    plan = comparison.plan(_slices(args))
    journal = Journal(args.out, plan) if args.out and output.is_ordinary(args.out) else None
    results = journal.resume() if journal else {}
    complete = _fill(plan, results, args.workers, journal)
    finished = plan.finished(results)
    if args.out and args.out.is_file() and not complete:
        print(f"{args.out} stays as it was until all runs are made.", file=sys.stderr)
    elif args.out and finished:
        output.write(args.out, trials.to_csv(plan.setup, finished, comparison.alpha))
    if journal and (complete or not results):
        journal.path.unlink(missing_ok=True)
    if finished:
        _report(comparison, plan.setup, finished)
    return 0 if complete else 130


def _fill(plan: runner.Plan, results: runner.Results, workers: int | None, journal: Journal | None) -> bool:
    """Gives whether all runs were made. SIGTERM and a lost worker count as Ctrl-C."""
    done = sum(cell in results for cell in plan.cells)
    if done:
        print(f"Going on from {done:,} finished runs.", file=sys.stderr)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.closing(runner.execute(plan, results, workers)) as cells:
            for cell in tqdm(
                cells, total=len(plan.cells), initial=done, unit="run", leave=False, mininterval=0.5
            ):
                if journal:
                    journal.add(results, cell)
    except (KeyboardInterrupt, BrokenExecutor) as cause:
        said = "A worker was killed." if isinstance(cause, BrokenExecutor) else "Interrupted."
        print(
            f"{said} The finished runs are kept.",
            *["The same command goes on from them."] if journal else [],
            file=sys.stderr,
        )
        return False
    finally:
        signal.signal(signal.SIGTERM, before)
    return True


def _comparison(args: argparse.Namespace) -> Comparison:
    for name in _OPEN:
        if getattr(args, name) is not None and name not in EXPERIMENTS[args.experiment].open:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to {args.experiment}. Leave it out.")
    names = ("runs", "queries", "seed", "alpha", "equal_weights", "sweep", *_OPEN)
    given = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    if args.strategies is not None:
        given["strategies"] = tuple(args.strategies.lower().replace(",", " ").split())
    return replace(Comparison().on(args.experiment), **given)


def _slices(args: argparse.Namespace) -> Pool | None:
    if args.experiment != "ct-slices":
        if args.data or args.download:
            raise ValueError("--data and --download apply to ct-slices only. Leave them out.")
        return None
    if args.data:
        return ct.read(read_bytes(args.data))
    if not args.download:
        raise ValueError("ct-slices needs its table. Pass --data FILE, or --download to fetch it from UCI.")
    with tqdm(unit="B", unit_scale=True, leave=False, delay=0.1) as bar:

        def progress(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return ct.fetch(progress)


def _report(comparison: Comparison, setup: trials.Setup, finished: trials.Finished) -> None:
    print(f"{EXPERIMENTS[comparison.experiment].title}, {setup.queries} queries. ± is a 95% interval.")
    print(pd.DataFrame(trials.table(setup, finished)).to_string(index=False))
    if rows := [row for row in claims.table(comparison, setup, finished) if row["Difference"]]:
        print(f"\nThe paper's claims. {claims.RULE}")
        print(pd.DataFrame(rows).to_string(index=False))
    if caveat := claims.caveat(comparison, setup):
        print(f"\n{caveat}")

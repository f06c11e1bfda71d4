"""Step through and Your data make the same study of a table."""

import numpy as np
import pytest

from amsel.advisor import starts
from amsel.simulation import pools
from amsel.simulation.scene import Scene
from amsel.tables.source import Source
from tests.measurements.tables import DILUTION, POWER_LAW, SLIP, run_on
from tests.support import FAULTS
from tests.ui.pages import open_page, upload, value

TABLES = sorted(path for path in FAULTS.iterdir() if path.suffix != ".link")


def uploaded(path):
    app = upload(open_page("step", ("Truth, seed or your table",)), "table-file", path.read_bytes())
    return value(app, "run")


def your_data(path):
    return starts.on_upload(Source.read(path.read_bytes(), path.name))


@pytest.mark.parametrize(("path", "winner"), [(SLIP, "straight line"), (DILUTION, "fairly smooth")])
def test_a_whole_table_has_the_same_winner(path, winner):
    run, campaign = uploaded(path).after(20), your_data(path)
    assert run.problem.names[run.study.probabilities.argmax()] == winner
    assert run.study.probabilities == pytest.approx(campaign.study.probabilities, abs=1e-6)


@pytest.mark.parametrize(("name", "x", "y"), [("two-blocks.csv", "hour", "B1"), ("preamble.dat", "x", "y")])
def test_the_same_columns_are_guessed(name, x, y):
    run, campaign = uploaded(FAULTS / name), your_data(FAULTS / name)
    assert (run.upload.x, run.upload.y) == (*campaign.data.inputs, campaign.target) == (x, y)


def replay_of(run, campaign):
    """Your data, with the same rows revealed."""
    cells = campaign.data.cells[~np.isnan(campaign.data.y)][[seen.index for seen in run.queries]]
    return campaign.but(replay=True, revealed=tuple(cells.tolist()), choosers=("",) * run.count)


@pytest.mark.parametrize("path", [SLIP, DILUTION, POWER_LAW], ids=lambda path: path.stem)
def test_every_step_gives_the_same_probabilities(path):
    run, campaign = run_on(path), your_data(path)
    while not run.finished:
        run = run.step()
        replay = replay_of(run, campaign)
        assert run.study.probabilities == pytest.approx(replay.study.probabilities, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.name)
def test_a_difficult_table_is_read_or_refused_alike(path):
    table = Source.read(path.read_bytes(), path.name).table
    x, y = pools.likely_columns(table)
    campaign = your_data(path)
    try:
        campaign.validate()
    except ValueError:
        with pytest.raises(ValueError):
            pools.from_table(table, x, y)
        return
    numbers = [
        name for name, levels in zip(campaign.data.inputs, campaign.data.levels, strict=True) if not levels
    ]
    assert (x, y) == ([*numbers, ""][0], campaign.target)
    if not x:
        return
    run = Scene.of().on_table(pools.from_table(table, x, y))
    run = run.with_queries(tuple(run.take(row).queries[0] for row in range(len(run.problem.pool.y))))
    assert run.study.probabilities == pytest.approx(campaign.but(inputs=(x,)).study.probabilities, abs=1e-6)

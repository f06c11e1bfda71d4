"""Made-up tables on which scales and slips decide the winner."""

from pathlib import Path

from amsel.simulation import pools
from amsel.simulation.scene import Scene, Upload
from amsel.tables.source import Source
from tests.support import FAULTS

SLIP = Path(__file__).with_name("line-with-slip.csv")  # row 12 holds 340 for 34.0
DILUTION = FAULTS / "dilution.csv"
POWER_LAW = Path(__file__).with_name("power-law.csv")  # with a zero control, and two rows still to measure


def run_on(path):
    source = Source.read(path.read_bytes(), path.name)
    upload = Upload(source, *pools.likely_columns(source.table))
    return Scene.of().on_table(pools.from_table(source.table, upload.x, upload.y), upload)

"""UCI's CT slices (Graf, Kriegel, Schubert, Poelsterl and Cavallaro 2011): reading and downloading them."""

import http.client
import os
import tempfile
import urllib.request
from collections.abc import Callable
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from amsel.simulation.pools import Pool
from amsel.tables import files, read_table

URL = "https://archive.ics.uci.edu/static/public/206/relative+location+of+ct+slices+on+axial+axis.zip"
ROWS, FEATURES = 53_500, 384


def read(data: bytes) -> Pool:
    """From the CSV, or from a zip that holds it."""
    table = read_table(data, missing=["none"])
    names = ["patientId", *(f"value{i}" for i in range(FEATURES)), "reference"]
    try:
        columns = [table.column(name) for name in names]
    except ValueError:
        raise ValueError(
            "This is not the table of CT slices. It needs the columns patientId, value0 to value383 and reference."
        ) from None
    for column in columns:
        if column.problem or column.missing.any():
            empty = f"Row {column.missing.argmax() + 1}, column '{column.name}' is empty. Remove that row."
            raise ValueError(column.problem or empty)
    patients, *features, reference = (column.values for column in columns)
    if len(np.unique(patients)) < 2:
        raise ValueError("All slices are of one patient. Add another's, on which the error can be measured.")
    return Pool(tuple(names[1:-1]), "relative location", np.stack(features, axis=1), reference, patients)


def is_whole(pool: Pool | None) -> bool:
    return pool is not None and pool.x.shape == (ROWS, FEATURES)


def cache_file() -> Path:
    return Path(os.environ.get("AMSEL_CACHE") or user_cache_path("amsel")) / "ct-slices.zip"


def fetch(progress: Callable[[int, int | None], object] = lambda *_: None) -> Pool:
    """From the cache, or else from UCI. `progress` is told the bytes so far and, if known, their total."""
    path = cache_file()
    if path.exists():
        try:
            return read(files.read_bytes(path))
        except ValueError:
            pass  # a damaged copy is replaced
    data = _download(os.environ.get("AMSEL_CT_URL", URL), progress)
    try:
        pool = read(data)
    except ValueError as error:
        raise ValueError(f"The download is not the CT slices, and was not kept. {error}") from None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as part:
            part.write(data)
        os.replace(part.name, path)
    except OSError as error:
        raise ValueError(
            f"The download cannot be kept: {error.strerror}. Set AMSEL_CACHE to a folder."
        ) from None
    return pool


def _download(url: str, progress: Callable[[int, int | None], object]) -> bytes:
    data = bytearray()
    try:
        with urllib.request.urlopen(url, timeout=20) as response:
            total = response.length
            while len(data) <= files.MAX_BYTES and (chunk := response.read(1 << 18)):
                data += chunk
                progress(len(data), total)
            if total and len(data) < min(total, files.MAX_BYTES):
                raise OSError("it was cut short")
    except (OSError, http.client.HTTPException) as error:
        raise ValueError(
            f"The CT slices could not be downloaded ({getattr(error, 'reason', error)}). If this machine is "
            "offline, get UCI data set 206 elsewhere, and upload it or pass it as --data."
        ) from None
    return bytes(data)

"""Files that a command writes: whole, or not at all."""

import os
import tempfile
from pathlib import Path


def is_ordinary(path: Path) -> bool:
    """Whether it is a file or will be one, unlike a device or a pipe."""
    return path.is_file() or not path.exists()


def check(path: Path, source: str | None = None) -> None:
    """Refuse, before the work starts, a path that cannot be written or that is the file being read."""
    if source and path.exists() and os.path.exists(source) and path.samefile(source):
        raise ValueError(f"{path} is the file that is being read. Name another.")
    try:
        if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
            raise PermissionError
        if is_ordinary(path):
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError:
        raise ValueError(
            f"Cannot write {path}. Name a file in a folder that exists and may be written to."
        ) from None


def write(path: Path, text: str) -> None:
    """An earlier file stays until the new one is complete. A device or a pipe is written to directly."""
    direct = not is_ordinary(path)
    part = path if direct else path.resolve().with_name(f".{os.getpid()}.amsel-part")
    try:
        part.write_text(text, encoding="utf-8")
        if not direct:
            part.replace(path.resolve())
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror}. An earlier file is unchanged.") from None
    finally:
        if not direct:
            part.unlink(missing_ok=True)

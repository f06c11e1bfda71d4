"""Stored tables are compressed. They are unpacked piece by piece, so that limits hold before anything is built."""

import re
import zlib
from collections.abc import Iterator

DAMAGED = "Its table is damaged. Use an unchanged copy."


def pieces(packed: bytes, pattern: re.Pattern[bytes], longest: int, most: int, total: int) -> Iterator[bytes]:
    """The first group of each match of `pattern`, one after the other: at `most` so many, each of at most `longest`
    bytes, and `total` in all."""
    unpacker, text, count = zlib.decompressobj(), b"", 0
    while not unpacker.eof:
        try:
            more = unpacker.decompress(packed, min(max(len(text), 2**20), longest + 1 - len(text)))
        except zlib.error:
            raise ValueError(DAMAGED) from None
        packed, text, total, done = unpacker.unconsumed_tail, text + more, total - len(more), 0
        while (match := pattern.match(text, done)) and (count := count + 1) <= most:
            yield match[1]
            done = match.end()
        text = text[done:]
        if count > most or total < 0 or len(text) > longest or not (more or unpacker.eof):
            raise ValueError(DAMAGED)
    if text not in (b"", b"]"):
        raise ValueError(DAMAGED)

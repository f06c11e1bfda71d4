"""Versioned JSON documents, and the same packed for a link. Both hold frozen dataclasses."""

import base64
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")

MAX_BYTES = 200_000_000  # room for a table of 100 MB that hardly compresses, in base64
MAX_LINK_BYTES = 200_000  # unpacked


@dataclass(frozen=True)
class _Envelope:
    format: str
    version: int
    content: msgspec.Raw


class Migrating:
    """A document's class whose format has changed. Each migration takes its JSON one version further, from 1."""

    MIGRATIONS: ClassVar[tuple[Callable[[Any], Any], ...]] = ()


def _migrations(cls: type) -> tuple[Callable[[Any], Any], ...]:
    return cls.MIGRATIONS if issubclass(cls, Migrating) else ()


def _encoded(value: Any) -> Any:
    """A class that is no dataclass says how it is stored, by `to_stored` and `from_stored`."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value.to_stored()


def _decoded(cls: Any, stored: Any) -> Any:
    return np.array(stored, float) if cls is np.ndarray else cls.from_stored(stored)


def convert(stored: Any, cls: type[T]) -> T:
    """From plain JSON values."""
    return msgspec.convert(stored, cls, dec_hook=_decoded)


def dump(kind: str, value: Any) -> bytes:
    content = msgspec.Raw(msgspec.json.encode(value, enc_hook=_encoded))
    return msgspec.json.encode(_Envelope(f"amsel-{kind}", len(_migrations(type(value))) + 1, content))


def is_document(data: bytes) -> bool:
    """Whether a file begins as a document does, even if it is damaged further on."""
    return bool(re.match(rb'[^,]{0,20}\{\s*"format"\s*:\s*"amsel-', data))


def load(kind: str, cls: type[T], text: str | bytes) -> T:
    if not isinstance(text, str | bytes) or len(text) > MAX_BYTES:
        raise ValueError("This is not the text of a study file of at most 200 MB. Choose one saved by amsel.")
    migrations = _migrations(cls)
    try:
        envelope = msgspec.json.decode(
            text.encode("utf-8") if isinstance(text, str) else text, type=_Envelope
        )
        if envelope.format == f"amsel-{kind}" and envelope.version > len(migrations) + 1:
            raise ValueError(
                f"It has format version {envelope.version}, and this amsel reads up to {len(migrations) + 1}. "
                "Upgrade amsel to open it."
            )
        if envelope.format != f"amsel-{kind}" or envelope.version < 1:
            raise ValueError(
                f"Its format is {envelope.format!r}, version {envelope.version}, and not 'amsel-{kind}'. "
                "Open it where it was saved."
            )
        if not migrations[envelope.version - 1 :]:
            return msgspec.json.decode(envelope.content, type=cls, dec_hook=_decoded)
        content = msgspec.json.decode(envelope.content)
        for migrate in migrations[envelope.version - 1 :]:
            content = migrate(content)
        return convert(content, cls)
    except (
        msgspec.DecodeError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        UnicodeError,
        RecursionError,
    ) as error:
        raise ValueError(
            f"It is damaged or was not saved by amsel ({error}). Use an unchanged copy."
        ) from None


def pack(kind: str, value: Any) -> str:
    return packed(dump(kind, value))


def packed(document: bytes) -> str:
    """As text that is safe in a URL. zlib's checksum shows up any damage."""
    return base64.urlsafe_b64encode(zlib.compress(document, 9)).decode().rstrip("=")


def unpacked(token: str) -> bytes:
    """The document that a link's `token` holds."""
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(base64.urlsafe_b64decode(token + "=="), MAX_LINK_BYTES)
    except (ValueError, zlib.error):
        text = b""
    if not unpacker.eof:
        raise ValueError("It is damaged or cut short. Ask for the whole link again.")
    return text


def unpack(kind: str, cls: type[T], token: str) -> T:
    try:
        plain = msgspec.json.decode(unpacked(token))
        if _holds_upload(plain):
            raise ValueError("It holds a table, which no link of amsel's does. Ask for the study file.")
        return load(kind, cls, msgspec.json.encode(plain))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise ValueError("It was not made by amsel. Ask for the link again.") from None


def _holds_upload(plain: Any) -> bool:
    """Every format keeps a user's table under this key."""
    return isinstance(plain, dict) and (
        plain.get("upload") is not None or any(map(_holds_upload, plain.values()))
    )

"""Makes glibc's allocator return freed memory to the system. With any other allocator, this does nothing."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # see `man mallopt`
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_little() -> None:
    """Or each thread's heap keeps up to 64 MB at its end, where `trim` does not reach."""
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        _glibc.mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)


def trim() -> None:
    """Return the gaps between the blocks in use."""
    if _glibc:
        _glibc.malloc_trim(0)

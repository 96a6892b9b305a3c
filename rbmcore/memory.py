"""The memory that one piece of work may take, and how a server gives back what it has freed."""

import ctypes
import gc
import os
import sys

from rbmcore.errors import InputError

DEFAULT_MEMORY_MB = 4096
M_ARENA_MAX = -8  # glibc's malloc.h


def memory_limit_mb() -> int:
    text = os.environ.get("RBMCORE_MEMORY_MB", str(DEFAULT_MEMORY_MB))
    if not text.isdecimal():
        raise InputError(f"RBMCORE_MEMORY_MB must be a whole number of megabytes, not {text!r}.")
    return int(text)


def check_memory(n_bytes: int, subject: str, remedy: str) -> None:
    """Refuse work before anything is allocated. `subject` opens the message, as "These settings need"."""
    if (needed := n_bytes // 2**20) > (limit := memory_limit_mb()):
        advice = f"{remedy}, or raise RBMCORE_MEMORY_MB."
        raise InputError(f"{subject} about {needed} MB, over the limit of {limit} MB. {advice}")


def _call_glibc(name: str, *arguments: int) -> None:
    """Other C libraries lack these functions, or give their arguments other meanings."""
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "gnu_get_libc_version"):
        getattr(library, name)(*arguments)


def share_memory_between_threads() -> None:
    """Have threads share what they free. Call it before they start, and before torch is imported.

    glibc would give each thread a heap of its own, which seldom shrinks. MKL, which multiplies torch's
    matrices, would keep several megabytes of buffers for each thread, even for one that has ended.
    A variable that the user has set is left in charge.
    """
    os.environ.setdefault("MKL_DISABLE_FAST_MM", "1")
    if "MALLOC_ARENA_MAX" not in os.environ:
        _call_glibc("mallopt", M_ARENA_MAX, 1)


def give_memory_back() -> None:
    """Closed sessions are cyclic garbage, and glibc keeps what has been freed until it is asked."""
    gc.collect()
    _call_glibc("malloc_trim", 0)

import os
import platform
import subprocess
import sys

import pytest

SCRIPT = """
import ctypes, threading
from rbmcore.memory import share_memory_between_threads
share_memory_between_threads()
thread = threading.Thread(target=bytearray, args=(10_000,))
thread.start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has arenas")
@pytest.mark.parametrize(("variables", "arenas"), [({}, 1), ({"MALLOC_ARENA_MAX": "4"}, 2)])
def test_threads_share_one_heap_unless_the_environment_says_otherwise(variables, arenas):
    others = {name: value for name, value in os.environ.items() if name != "MALLOC_ARENA_MAX"}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=others | variables, capture_output=True, text=True
    )
    assert done.stderr.count("Arena ") == arenas

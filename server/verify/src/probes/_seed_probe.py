"""Notes that a line ran, once for each test that runs it."""

from __future__ import annotations

import os
from os import close, write
from os import open as open_descriptor

# A test may replace `os.environ` or the functions of `os`, so these are bound now.
_environment = os.environ
_folder = _environment["SEED_PROBES"]
_seen: set[tuple[int, str]] = set()


def hit(number: int) -> None:
    test = _environment.get("PYTEST_CURRENT_TEST", "")
    if (number, test) not in _seen:
        _seen.add((number, test))
        descriptor = open_descriptor(f"{_folder}/{number}", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        # pytest puts the phase after the test's id, as in " (call)".
        write(descriptor, f"{test.rpartition(' (')[0]}\n".encode("utf-8", "replace"))
        close(descriptor)

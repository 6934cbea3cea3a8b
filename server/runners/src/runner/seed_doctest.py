"""Runs one file's doc examples, and appends each docstring's outcome to the file that SEED_REPORT names.

usage: python -m seed_doctest FILE [OPTION_FLAG...]
"""

from __future__ import annotations

import doctest
import importlib
import json
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType

REPORT = os.environ.get("SEED_REPORT", os.devnull)


def write(**fields: object) -> None:
    with open(REPORT, "a", encoding="utf-8") as report:
        report.write(json.dumps({"runner": "doctest", **fields}) + "\n")


def load(file: Path) -> ModuleType:
    """Imports the file as part of its package, so that its relative imports work."""
    top = file.parent
    while (top / "__init__.py").exists() and top != top.parent:
        top = top.parent
    # A package may have no `__init__.py`, and then only the search path tells where it begins.
    roots = [root for root in (Path(entry).resolve() for entry in sys.path) if root in (top, *top.parents)]
    base = max(roots, key=lambda root: len(root.parts), default=top)
    sys.path.insert(0, str(base))
    sys.path.append(str(top))
    name = ".".join(part for part in file.relative_to(base).with_suffix("").parts if part != "__init__")
    known = sys.modules.get(name)
    if known is None or Path(getattr(known, "__file__", None) or "").resolve() != file:
        sys.modules.pop(name, None)
    module = importlib.import_module(name)
    if Path(module.__file__ or "").resolve() != file:
        raise ImportError(f"`{name}` is another module than {file.name}")
    return module


def message_of(printed: str) -> str:
    """The example and what it gave, without the heading or the stack."""
    lines = printed.partition("Failed example:\n")[2].partition("\n" + "*" * 70)[0].splitlines()
    return "\n".join(line for line in lines if not line.startswith(" " * 6) or "Exception raised:" not in lines)


def main(file: str, *flag_names: str) -> int:
    flags = 0
    for flag in flag_names:
        flags |= doctest.OPTIONFLAGS_BY_NAME.get(flag, 0)
    write(event="started")
    has_failed = False
    try:
        tests = doctest.DocTestFinder().find(load(Path(file).resolve()))
    except (Exception, SystemExit) as error:  # noqa: BLE001
        message = "".join(traceback.format_exception_only(type(error), error))
        write(id=file, title="", status="failed", is_test=False, message=message)
        tests, has_failed = [], True
    for test in tests:
        if not test.examples:
            continue
        printed: list[str] = []
        failed = doctest.DocTestRunner(verbose=False, optionflags=flags).run(test, out=printed.append).failed
        is_skipped = all(example.options.get(doctest.SKIP) for example in test.examples)
        status = "failed" if failed else "skipped" if is_skipped else "passed"
        title = test.name.rpartition(".")[2]
        write(id=f"{file}::{test.name}", title=title, status=status, is_test=True, message=message_of("".join(printed)))
        has_failed = has_failed or failed > 0
    write(event="finished")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

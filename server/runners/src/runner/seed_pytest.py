"""A pytest plugin that appends each test's outcome to the file that SEED_REPORT names, as a line of JSON."""

from __future__ import annotations

import json
import os
from typing import Any

import pytest

MAX_MESSAGE = 4000


def message_of(report: Any) -> str:
    """The assertion and its values, and then where it failed."""
    lines = str(report.longrepr).splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is not None:
        return f"{crash.message[:MAX_MESSAGE]}\n{crash.path}:{crash.lineno}"
    # A doctest's failure begins with a listing of its docstring.
    examples = [at for at, line in enumerate(lines) if line[:3].strip("?0123456789") == "" and ">>>" in line]
    return "\n".join(errors or lines[examples[-1] if examples else 0 :])[:MAX_MESSAGE]


class Reporter:
    def __init__(self, path: str) -> None:
        # Tests may replace `open`, `json.dumps` or the environment, so these are taken now.
        self.file = open(path, "ab", buffering=0)  # noqa: SIM115
        self.encode = json.JSONEncoder().encode
        self.write(event="started")

    def write(self, **fields: object) -> None:
        self.file.write(self.encode({"runner": "pytest", **fields}).encode() + b"\n")

    def write_case(self, report: Any, is_test: bool) -> None:
        path, _, inside = report.nodeid.partition("::")
        plain = inside.partition("[")[0]
        self.write(
            id=report.nodeid or "collecting the tests",
            function=f"{path}::{plain}" if plain else path,
            title=plain.rpartition("::")[2] if is_test else "",
            # A test that is expected to fail vouches for nothing, even when it passes.
            status="skipped" if hasattr(report, "wasxfail") and not report.failed else report.outcome,
            is_test=is_test,
            message=message_of(report) if report.failed else "",
        )

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.write_case(report, is_test=False)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed or report.skipped or (report.passed and report.when == "call"):
            self.write_case(report, is_test=True)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.write(event="interrupted" if exitstatus in (2, 3) and not stops_early() else "finished")

    def pytest_unconfigure(self) -> None:
        self.file.close()


def stops_early() -> bool:
    return "SEED_STOP_EARLY" in os.environ


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    # An old failure must not hide the tests after it, nor an earlier run choose which ones run.
    config.option.maxfail = 1 if stops_early() else 0
    config.option.lf = config.option.stepwise = False
    config.option.tbstyle = "short"
    # Under xdist, the main process gets every worker's reports.
    if not hasattr(config, "workerinput") and "SEED_REPORT" in os.environ:
        config.pluginmanager.register(Reporter(os.environ["SEED_REPORT"]), "seed-reporter")


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: Any) -> None:
    """By now xdist's workers have started. A pytest that a test starts is no part of this run."""
    options = os.environ.get("PYTEST_ADDOPTS", "")
    os.environ["PYTEST_ADDOPTS"] = options.replace(f"-p {__name__}", "")
    session.config.add_cleanup(lambda: os.environ.update(PYTEST_ADDOPTS=options))

"""A pytest plugin that leaves out the tests which have passed in an earlier run in this environment."""

import sys
from pathlib import Path

import pytest

PASSED = Path(sys.prefix, "passed-tests.txt")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    passed = set(PASSED.read_text("utf-8").splitlines()) if PASSED.exists() else set()
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
    items[:] = [item for item in items if item.nodeid not in passed]


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" and report.passed:
        with PASSED.open("a", encoding="utf-8") as file:
            print(report.nodeid, file=file)

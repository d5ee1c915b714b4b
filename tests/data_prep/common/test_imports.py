"""What translating imports from here must load on every system."""

import sys

from helpers import run


def test_common_needs_no_unix_module_and_no_other_sub_package():
    code = """
import importlib, pkgutil, sys
sys.modules.update(fcntl=None, resource=None, pwd=None, termios=None)
from data_prep import common
for module in pkgutil.iter_modules(common.__path__):
    importlib.import_module(f"data_prep.common.{module.name}")
print(*{name.split(".")[1] for name in sys.modules if name.startswith("data_prep.")})"""
    result = run(sys.executable, "-c", code)
    assert (result.stdout, result.stderr) == ("common\n", "")

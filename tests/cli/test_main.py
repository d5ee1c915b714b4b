"""What the command line does around every command: logging, and advice on missing libraries."""

import logging
import sys
from unittest import mock

import pytest
from helpers import control

from fairseq_control.cli import missing, path


def test_the_log_goes_to_standard_error_once(capsys):
    def run(args):
        logging.getLogger("data_prep.prepare").info("shown")
        logging.getLogger("fairseq_control.store").debug("hidden")

    with mock.patch.object(path, "run", run):
        assert control("path") == control("path") == []
    assert capsys.readouterr().err == "shown\nshown\n"


@pytest.mark.parametrize(
    ("module", "advice"),
    [("transformers", r"\.\[hf\]"), ("matplotlib.figure", r"\.\[data\]"), ("fairseq", "fairseq")],
)
def test_a_missing_library_is_named_with_its_extra(module, advice):
    with (
        mock.patch.object(path, "run", side_effect=ModuleNotFoundError(name=module)),
        pytest.raises(SystemExit, match=f"this needs .*{advice}"),
    ):
        control("path")


def test_another_missing_module_keeps_its_traceback():
    with (
        mock.patch.object(path, "run", side_effect=ModuleNotFoundError(name="fairseq_control.typo")),
        pytest.raises(ModuleNotFoundError),
    ):
        control("path")


def test_a_newer_python_is_told_that_fairseq_needs_an_older_one():
    with mock.patch.object(sys, "version_info", (3, 12)):
        assert "3.10 or 3.11" in missing.installation_advice("fairseq")

"""A control method is one new file."""

import importlib
import re
import sys

import pytest
from helpers import ROOT, build, control, generate, read, register_share, train

import fairseq_control.plugin  # noqa: F401
from fairseq_control import InputError, Translator
from fairseq_control.controls.encoding import slots_of
from fairseq_control.engines.cpu.loading import METHODS
from fairseq_control.models import methods

TAGS = "from fairseq_control.models.methods.tags import Tags\nclass Mine(Tags):\n    name = {!r}\n"


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    """Adds a file to the package `methods`, by way of a second folder, so that the checkout stays clean."""
    (folder := tmp_path / "methods").mkdir()
    monkeypatch.setattr(methods, "__path__", [*methods.__path__, str(folder)])

    def add(code):
        (folder / "mine.py").write_text(code, "utf-8")
        importlib.invalidate_caches()
        return folder / "mine.py"

    yield add
    sys.modules.pop(f"{methods.__name__}.mine", None)


def test_the_manuals_new_method_learns_exports_and_translates(add_file, toy_data, toy_corpus, tmp_path):
    page = (ROOT / "docs/training.md").read_text("utf-8")
    file = add_file(re.search(r"### A method of your own.*?```python\n(.*?)```", page, re.S)[1])
    checkpoint = train(toy_data, tmp_path, "--control-method", "memory", "--attrs", "politeness", updates=120)
    control("export", checkpoint, "--out", tmp_path / "model")
    translator, sources = Translator.load(tmp_path / "model", exact=True), read(toy_corpus / "test.en")
    for level in ("polite", "informal"):
        outputs = translator.translate(sources, politeness=level)
        assert register_share(level, sources, outputs) > 0.9
    assert outputs == generate(toy_data, checkpoint, "--attr-weights", "politeness=informal")

    file.unlink()
    with pytest.raises(InputError, match="needs the control method 'memory'"):
        Translator.load(tmp_path / "model")


def test_new_tags_are_known_as_tags(add_file, toy_data):
    add_file(TAGS.format("tag_mine"))
    model = build(toy_data, "--control-method", "tag_mine")[1]
    assert model.dials.uses_tags and model.dials.has_neutral
    assert model.slots.source == len(model.dials.attributes)


@pytest.mark.parametrize(
    ("name", "message"), [("mine", "must begin with tag_"), ("add", "both define the control method add")]
)
def test_a_misleading_name_is_refused(add_file, toy_data, name, message):
    add_file(TAGS.format(name))
    with pytest.raises(InputError, match=message):
        build(toy_data, "--control-method", name)


@pytest.mark.parametrize("name", METHODS)
def test_the_cpu_engine_is_told_the_slots_that_a_built_in_method_trains_with(toy_data, name):
    model = build(toy_data, "--control-method", name)[1]
    assert model.slots == slots_of(model.dials)

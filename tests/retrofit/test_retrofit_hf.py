"""Dials for Hugging Face models."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import ROOT, control, prepare_pairs, read, run, write
from safetensors.numpy import load_file, save_file

pytest.importorskip("transformers")

from hf_models import FAMILIES, edit_json, library_translations, write_model
from retrofit.registers import pronoun_counts

from data_prep.common.subwords import EOS
from data_prep.corpora.dialogue import WRITERS
from fairseq_control import Translator
from fairseq_control.engines.transformers_layers.backend import HfBackend
from fairseq_control.search.backend import Batch
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.store.model_folder import StoredModel


@pytest.fixture(scope="module")
def folders(toy_corpus, tmp_path_factory):
    """By family: a folder with `base`, `data` and `model`."""
    made = {}

    def folder_of(family):
        if family not in made:
            made[family] = folder = tmp_path_factory.mktemp(family)
            write_model(family, toy_corpus, folder / "base", updates=200)
            flags = ["--attributes", "length,politeness", "--pretrained", folder / "base"]
            prepare_pairs(toy_corpus, folder / "data", *flags)
            paths = folder / "base", "--data", folder / "data", "--out", folder / "model"
            control("retrofit", *paths, "--updates", 120, "--rank", 8, "--lr", 0.02)
        return made[family]

    return folder_of


@pytest.fixture(params=FAMILIES)
def folder(request, folders):
    return folders(request.param)


@pytest.fixture(scope="module")
def english(toy_corpus):
    return [line for line in read(toy_corpus / "test.en") if line.startswith("You")][:20]


@pytest.mark.parametrize("beam", [1, 4])
def test_exact_neutral_output_is_the_base_models(folder, english, beam):
    expected = library_translations(folder / "base", english, beam)
    assert Translator.load(folder / "base", exact=True).translate(english, beam=beam) == expected
    translator = Translator.load(folder / "model", exact=True)
    assert translator.translate(english, beam=beam) == expected
    mixed = translator.translate(english, politeness=[None, "informal"] * 10, beam=beam)
    assert mixed[::2] == expected[::2]


def test_each_dial_is_learned(folder, english):
    translator = Translator.load(folder / "model")
    assert min(pronoun_counts(translator, english)) >= 18
    trained = translator.attributes["length"]["trained"]
    short, long = translator.variants(english, [{"length": x} for x in trained])
    assert len("".join(short)) < 0.85 * len("".join(long))


def test_a_register_leaves_alone_what_addresses_nobody(folders):
    translator = Translator.load(folders("marian") / "model")
    levels = None, "polite", "informal", "unknown"
    neutral, polite, informal, unknown = (
        translator.nbest("We need Tom's car now.", 1, politeness=x) for x in levels
    )
    assert neutral == polite == informal != unknown


def test_contrasts_teach_a_length_in_percent(folders, english, tmp_path, monkeypatch):
    folder = folders("marian")
    flags = [folder / "base", "--data", folder / "data", "--out", tmp_path / "model", "--rank", 8]
    with pytest.raises(SystemExit, match="shorter translations passed the checks"):
        control("retrofit", *flags, "--contrasts", 5)
    monkeypatch.setattr("fairseq_control.retrofit.contrasts.SOURCE_CHARACTERS", range(160))
    control("retrofit", *flags, "--contrasts", 1000, "--updates", 120, "--lr", 0.02)
    translator = Translator.load(tmp_path / "model")
    requests = ["", "length=neutral:1", "length=neutral:0.8", "length=80%"]
    free, same, turned, short = translator.variants(english, requests)
    assert same == free
    assert max(len("".join(x)) for x in (turned, short)) < 0.92 * len("".join(free))
    assert min(pronoun_counts(translator, english)) >= 18


def test_a_default_must_be_a_level_of_an_own_attribute(folders, tmp_path):
    folder = folders("marian")
    flags = [folder / "base", "--data", folder / "data", "--out", tmp_path / "model"]
    with pytest.raises(SystemExit, match="needs an attribute of your own"):
        control("retrofit", *flags, "--default", "politeness=polite")


def test_int8_stays_near_float32(folder, english):
    exact, fast = (Translator.load(folder / "model", exact=x) for x in (True, False))
    sources = exact.vocabulary.source.encode(english)
    targets = exact.vocabulary.target.encode(exact.translate(english, politeness="polite"))
    controls = np.array([[[np.nan, 1], [1, 1]]] * len(english))
    expected, found = (
        np.concatenate(
            [own for (own,) in x.backend.open(sources).score(controls, [[[*y, EOS]] for y in targets])]
        )
        for x in (exact, fast)
    )
    assert 0 < np.abs(found - expected).max() < 0.25


def test_stepwise_scores_are_those_of_one_pass(folder, english):
    translator = Translator.load(folder / "model", exact=True)
    batch = translator.backend.open(translator.vocabulary.source.encode(english[:3]))
    controls = np.array([[[np.nan, 1], [level, 1]] for level in (1, 1.5, np.nan)])
    found = Batch.search(batch, controls, SearchOptions(3), Stops.at(np.full(3, 30)))
    scores = batch.score(controls, [[x["tokens"].tolist() for x in own] for own in found])
    for outputs, own in zip(found, scores, strict=True):
        for output, expected in zip(outputs, own, strict=True):
            np.testing.assert_allclose(output["positional_scores"], expected, atol=1e-3)


def test_the_shared_search_on_the_librarys_layers_finds_the_same(folder, english):
    """A GPU takes this path, for a model without dials too."""
    stored = StoredModel.open(folder / "base")
    sources, controls = stored.vocabulary.source.encode(english[:5]), np.empty((5, 0, 2))
    batches = [HfBackend.load(stored, "cpu", exact, 1).open(sources) for exact in (True, False)]
    own, shared = (x.search(controls, SearchOptions(1), Stops.at(np.full(5, 60))) for x in batches)
    assert [x["tokens"].tolist() for (x,) in shared] == [x["tokens"].tolist() for (x,) in own]


def test_budgets_nbest_threads_and_the_report(folders, english, toy_corpus, tmp_path):
    model = folders("marian") / "model"
    translator = Translator.load(model)
    long = translator.translate(english, length=translator.attributes["length"]["trained"][1])
    fitted = [
        x[0]
        for x in translator.nbest(
            english, 1, length=translator.attributes["length"]["trained"][1], max_chars=40
        )
    ]
    too_long = [x for x, free in zip(fitted, long, strict=True) if len(free) > 40]
    assert len(too_long) > 10 and all(len(x.text) <= 40 or x.problem for x in fitted)
    # A line that cannot be shortened soundly is reported, so not all of them fit.
    assert sum(len(x.text) <= 40 for x in too_long) > len(too_long) / 3

    ranked = translator.nbest(english[0], 3)
    assert len({x.text for x in ranked}) == 3 and ranked[0].score >= ranked[1].score >= ranked[2].score

    levels = ["polite", "informal", None] * 2
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda level: translator.translate(english[:5], politeness=level), levels))
    assert found == [translator.translate(english[:5], politeness=level) for level in levels]

    sections = ["--only", "quality,politeness", "--max-sentences", 30]
    control("evaluate", f"m={model}", "--test", toy_corpus / "test", *sections, "--out", tmp_path / "report")
    results = json.loads((tmp_path / "report/results.json").read_text())["sets"]["test"]["politeness"]["m"]
    assert results["requested"]["informal"]["accuracy"]["mean"] > 80


def test_last_layers_are_stored_only_when_trained(folders, tmp_path, english):
    folder = folders("t5")
    assert all(name.startswith("updates.") for name in load_file(folder / "model/model.safetensors"))
    flags = ["--finetune-layers", 1, "--updates", 5]
    control("retrofit", folder / "base", "--data", folder / "data", "--out", tmp_path / "model", *flags)
    layers = {
        x.split(".layer.")[0] for x in load_file(tmp_path / "model/model.safetensors") if x.startswith("base")
    }
    assert layers == {"base.decoder.block.1"}
    scores = [Translator.load(x / "model").nbest(english[0], 1)[0].score for x in (folder, tmp_path)]
    assert scores[0] != scores[1]


def test_a_changed_or_moved_base_is_refused(folders, tmp_path):
    folder, lines = folders("t5"), write(tmp_path / "input", ["You need Tom's car now."])
    shutil.copytree(folder / "model", tmp_path / "model")
    config = json.loads((tmp_path / "model/config.json").read_text())
    config["base"]["name"] = "../base"
    (tmp_path / "model/config.json").write_text(json.dumps(config))
    with pytest.raises(SystemExit, match="base is gone"):
        control("translate", tmp_path / "model", lines)
    shutil.copytree(folder / "base", tmp_path / "base")
    assert control("translate", tmp_path / "model", lines) == control("translate", folder / "model", lines)
    weights = load_file(tmp_path / "base/model.safetensors")
    weights["shared.weight"][5, 5] += 1
    save_file(weights, tmp_path / "base/model.safetensors")
    with pytest.raises(SystemExit, match="has changed since"):
        control("translate", tmp_path / "model", lines)


def test_what_cannot_be_retrofitted_is_named(folders, toy_data, tmp_path):
    folder = folders("t5")

    def retrofit(base, *flags, data=folder / "data"):
        with pytest.raises(SystemExit) as error:
            control("retrofit", base, "--data", data, "--out", tmp_path / "out", *flags)
        assert not (tmp_path / "out").exists()
        return str(error.value)

    assert "prepare with --pretrained" in retrofit(folder / "base", data=toy_data)
    assert "is for NLLB" in retrofit(folder / "base", "--target-tag", "deu_Latn")
    assert "from 0 to the decoder's 2" in retrofit(folder / "base", "--finetune-layers", 3)
    assert "choose from: length, politeness" in retrofit(folder / "base", "--attrs", "colour")
    assert "does not exist" in retrofit(tmp_path / "nothing")
    nllb = folders("nllb")
    assert "no language xyz" in retrofit(nllb / "base", "--target-tag", "xyz", data=nllb / "data")
    copy = shutil.copytree(folder / "base", tmp_path / "copy")
    (copy / "model.safetensors").write_bytes(b"cut")
    assert "cannot load the model" in retrofit(copy)
    (copy / "config.json").write_text('{"model_type": "bert"}')
    assert "is a bert model; the supported families are Marian, NLLB" in retrofit(copy)


def test_a_models_own_code_never_runs(folders, tmp_path):
    folder = folders("t5")
    copy = shutil.copytree(folder / "base", tmp_path / "copy")
    (copy / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name, entry in [
        ("config", {"AutoModelForSeq2SeqLM": "custom.M"}),
        ("tokenizer_config", {"AutoTokenizer": ["custom.T", None]}),
    ]:
        edit_json(copy / f"{name}.json", auto_map=entry)
    control("retrofit", copy, "--data", folder / "data", "--out", tmp_path / "out", "--updates", 1)
    assert not (tmp_path / "ran").exists()


def test_a_base_at_chance_is_refused(folders, toy_corpus, tmp_path):
    write_model("marian", toy_corpus, tmp_path / "base", updates=0)
    with pytest.raises(SystemExit, match="is at chance"):
        control(
            "retrofit", tmp_path / "base", "--data", folders("marian") / "data", "--out", tmp_path / "out"
        )
    assert not (tmp_path / "out").exists()


def test_a_base_of_the_wrong_direction_is_refused(folders, toy_corpus, tmp_path):
    flags = ["--train", toy_corpus / "valid", "--valid", toy_corpus / "valid", "--out", tmp_path / "out"]
    for family in ("marian", "t5", "mbart"):
        with pytest.raises(SystemExit, match=r"translates .*, not de to en"):
            control("prepare", "-s", "de", "-t", "en", "--pretrained", folders(family) / "base", *flags)
    copy = shutil.copytree(folders("marian") / "base", tmp_path / "copy")
    edit_json(copy / "tokenizer_config.json", target_lang="fra")
    with pytest.raises(SystemExit, match="translates en to fra, not en to de"):
        control("retrofit", copy, "--data", folders("marian") / "data", "--out", tmp_path / "out")


@pytest.mark.parametrize("exact", [True, False])
def test_a_stray_output_layer_in_a_torch_file_is_ignored(folders, english, tmp_path, exact):
    base = folders("marian") / "base"
    copy = shutil.copytree(base, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors"))
    weights = {name: torch.from_numpy(x) for name, x in load_file(base / "model.safetensors").items()}
    stray = {"lm_head.weight": torch.randn_like(weights["model.shared.weight"])}
    torch.save(weights | stray, copy / "pytorch_model.bin")
    found, expected = (Translator.load(x, exact=exact).translate(english) for x in (copy, base))
    assert found == expected


@pytest.fixture
def recipe_data(toy_corpus, tmp_path):
    """A folder for the recipes' --data, made from small imitations of the downloads."""
    pytest.importorskip("babel")
    data = tmp_path / "my data"
    pairs = list(zip(read(toy_corpus / "train.en"), read(toy_corpus / "train.de"), strict=True))
    shutil.copytree(toy_corpus, data / "tatoeba-en-de")
    turns = [{"speaker": "agent", "source": x, "target": y} for x, y in pairs[:50]]
    turns += [{"speaker": "customer", "source": y, "target": x} for x, y in pairs[50:100]]
    you = [(x, y) for x, y in pairs if y.startswith("Du brauchst")][:40]
    catalogue = ['msgid ""', 'msgstr "Content-Type: text/plain; charset=UTF-8"']
    catalogue += [f'\nmsgid "{x}"\nmsgstr "{y}"' for x, y in list(dict(pairs).items())[:18]]
    files = {
        "train.json": [json.dumps({"a": turns[:60]})],
        "dev.json": [json.dumps({"a": turns[55:]})],
        "en": [x for x, _ in you],
        "informal.annotated.de": [y.replace("Du", "[F]Du[/F]") for _, y in you],
        "formal.annotated.de": [y.replace("Du brauchst", "[F]Sie[/F] brauchen") for _, y in you],
        "de.po": [*catalogue, '\nmsgid "Only formal"\nmsgstr "Nur förmlich"'],
        "de_Informal.po": catalogue,
    }

    def fetch(archive):
        return write(tmp_path / "download", files[archive.name.rpartition("en-de.")[2]])

    for name, writer in WRITERS.items():
        writer(fetch, data / f"{name}-en-de", "de")
    assert read(data / "chat-en-de/valid.de") == [y for _, y in pairs[60:100]]
    assert [len(read(data / f"software-en-de/{x}")) for x in ("train.en", "valid.informal.de")] == [16, 2]
    return data


def run_recipe(name, data, base, out, *flags):
    result = run("bash", ROOT / "recipes" / name, "--data", data, "--pretrained", base, "--out", out, *flags)
    assert result.returncode == 0, result.stderr


def test_the_recipe(folders, recipe_data, tmp_path):
    run_recipe("retrofit.sh", recipe_data, folders("marian") / "base", tmp_path / "run", "--updates", 60)
    assert len(read(tmp_path / "run/cocoa/valid.en")) == 20
    for level, name in (("polite", "formal"), ("informal", "informal")):
        scores, _ = json.JSONDecoder().raw_decode((tmp_path / f"run/scores/{level}.txt").read_text())
        assert scores[name] > 70  # unasked, the two add up to 100


def test_the_ready_recipe(folders, recipe_data, toy_corpus, english, tmp_path):
    """Its neutral output learns to be polite, and its length dial to reword what is marked."""
    train, test = ([x for x in read(toy_corpus / f"{y}.en") if "tomorrow" in x] for y in ("train", "test"))
    marked = write(tmp_path / "marked.en", [x.replace("tomorrow", "[tomorrow|later]") for x in train[:100]])
    flags = ["--updates", 300, "--no-report", "--", "--shortenings", marked, "--lr", 0.02]
    run_recipe("ready.sh", recipe_data, folders("marian") / "base", tmp_path / "run", *flags)
    assert {x.dtype.name for x in load_file(tmp_path / "run/en-de/model.safetensors").values()} == {"float16"}
    translator = Translator.load(tmp_path / "run/en-de")
    neutral, everyday = translator.variants(english, ["", "domain=everyday"])
    assert neutral == everyday
    assert min(sum("Sie " in x for x in neutral), *pronoun_counts(translator, english)) >= 18
    free, short = translator.variants(test[:20], ["", "length=neutral:0.8"])
    assert sum("später" in x for x in free) == 0 and sum("später" in x for x in short) >= 15

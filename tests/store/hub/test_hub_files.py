"""Finding a Hugging Face model and its languages. None of it needs transformers."""

import fnmatch
import json
import shutil
import socket
import sys

import huggingface_hub
import pytest
from helpers import ROOT, control, run
from hypothesis import given
from hypothesis import strategies as st

from data_prep.common.errors import InputError
from data_prep.common.subwords import Subwords
from data_prep.languages import known_languages
from fairseq_control.store.hub.files import Files
from fairseq_control.store.hub.languages import tag_for
from fairseq_control.store.model_folder import StoredModel

OUR_FOLDER = ROOT / "tests/formats/1/model"
NAME, COMMIT = "someone/opus-mt", "c0" * 20
SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]


def write_marian(folder, source="eng", target="spa", tags=()):
    """A Marian model's small files, and weight files that hold nothing."""
    folder.mkdir()
    for side in ("source", "target"):
        shutil.copy(OUR_FOLDER / "sentencepiece.model", folder / f"{side}.spm")
    tokens = [*tags, *Subwords.load(folder / "source.spm").symbols]
    contents = {
        "config.json": {"model_type": "marian"},
        "tokenizer_config.json": {"source_lang": source, "target_lang": target},
        "vocab.json": {token: i for i, token in enumerate(tokens)},
        "model.safetensors.index.json": {"weight_map": dict(zip("ab", SHARDS, strict=True))},
    } | dict.fromkeys([*SHARDS, "pytorch_model.bin"])
    for name, content in contents.items():
        (folder / name).write_text(json.dumps(content))
    return folder


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """Replaces the Hub by a folder. Lists the names of the files that are downloaded from it."""
    remote, repository = write_marian(tmp_path / "remote"), tmp_path / "cache/models--someone--opus-mt"
    snapshot, names = repository / "snapshots" / COMMIT, []

    def snapshot_download(name, revision, allow_patterns, ignore_patterns):
        for folder in (snapshot, repository / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        if revision != COMMIT:
            (repository / "refs" / (revision or "main")).write_text(COMMIT)
        for file in remote.iterdir():
            if any(fnmatch.fnmatch(file.name, pattern) for pattern in allow_patterns):
                names.append(file.name)
                shutil.copy(file, snapshot)
        return str(snapshot)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    return names


def test_weights_are_downloaded_last_and_once(downloads):
    with pytest.raises(InputError, match="translates eng to spa, not es to en"):
        StoredModel.open(NAME, source_lang="es", target_lang="en")
    stored = StoredModel.open(NAME)
    assert stored.config.base.revision == COMMIT and stored.weights() == {}
    assert not {*SHARDS, "pytorch_model.bin"} & set(downloads)

    weights = Files.pinned(stored.config.base, stored.folder).weight_files
    assert [file.name for file in weights] == SHARDS and "pytorch_model.bin" not in downloads
    downloads.clear()
    assert Files.find(NAME).weight_files == Files.find(NAME, COMMIT).weight_files == weights
    assert not downloads

    weights[1].unlink()  # as if the download had been interrupted
    assert Files.find(NAME).weight_files == weights and weights[1].exists()


def test_torch_files_are_downloaded_if_there_are_no_others(downloads, tmp_path):
    for file in (tmp_path / "remote").glob("model*"):
        file.unlink()
    assert [file.name for file in Files.find(NAME).weight_files] == ["pytorch_model.bin"]


def test_a_downloaded_model_opens_with_no_heavy_library(downloads):
    pin = Files.find(NAME).pin()
    code = f"""import sys
from fairseq_control.store.model_folder import Files, Pin, StoredModel
stored = StoredModel.open({NAME!r})
print(len(Files.pinned({pin!r}, stored.folder).weight_files))
print(*{{"huggingface_hub", "torch", "transformers", "tokenizers"}} & sys.modules.keys())"""
    result = run(sys.executable, "-c", code, env={"HF_HUB_OFFLINE": "1"})
    assert result.stdout.split() == ["2"], result.stderr


def test_no_network(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # bound, but not listening
        endpoint = f"http://127.0.0.1:{unused.getsockname()[1]}"
        hub = {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        result = run(sys.executable, "-m", "fairseq_control", "info", "some/model", env=hub)
    assert result.returncode == 1 and "check the name and the network" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_mistyped_path_is_not_sought_on_the_hub(downloads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("modle", "remote/modle", "a/b/c", tmp_path / "modle"):
        with pytest.raises(InputError, match="does not exist;"):
            StoredModel.open(name)
    assert not downloads


def test_our_own_folder_takes_only_its_languages():
    assert StoredModel.open(OUR_FOLDER, source_lang="EN", target_lang="de-AT").dials.attributes
    with pytest.raises(InputError, match="translates en to de, not en to fr"):
        StoredModel.open(OUR_FOLDER, target_lang="fr")
    with pytest.raises(InputError, match="--revision is for a name"):
        StoredModel.open(OUR_FOLDER, revision="main")


def test_a_marian_model_for_a_group_of_languages(tmp_path):
    folder = write_marian(tmp_path / "model", "en", "ROMANCE", [">>fra<<", ">>por<<", ">>pob<<"])
    with pytest.raises(InputError, match="give -t LANG"):
        StoredModel.open(folder)
    with pytest.raises(InputError, match="no language de; it has fra por pt_BR"):
        StoredModel.open(folder, target_lang="de")
    for code, tag in [("pt", 1), ("pob", 2), ("pt-BR", 2)]:
        config = StoredModel.open(folder, target_lang=code).config
        assert (config.target_lang, config.architecture["frame"]["before_source"]) == ("pt", [tag])
    assert control("info", folder, "-t", "fr") == ["en to fr: hf, no dials", f"  used as it is: {folder}"]


@pytest.mark.parametrize("name", ["config.json", "tokenizer_config.json", "vocab.json", "source.spm"])
def test_a_damaged_file_gives_a_message(tmp_path, name):
    folder = write_marian(tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:9])
    with pytest.raises(InputError, match=name):
        StoredModel.open(folder)


@pytest.mark.parametrize(
    ("code", "tags", "expected"),
    [
        ("zh", "zho_Hant zho_Hans", "zho_Hans"),
        ("zh-TW", "zho_Hans zho_Hant", "zho_Hant"),
        ("zh-TW", ">>cmn<< >>cmn_Hans<< >>cmn_Hant<<", ">>cmn_Hant<<"),
        ("pt-BR", ">>pt<< >>pt_BR<< >>pt_PT<<", ">>pt_BR<<"),
        ("pt", ">>pt_BR<< >>pt<<", ">>pt<<"),
        ("swh_Latn", "swe_Latn swh_Latn", "swh_Latn"),
        ("sw", "sv_SE sw_KE", "sw_KE"),
        ("ace", "ace_Arab ace_Latn", None),
    ],
)
def test_the_tag_follows_the_script_and_region(code, tags, expected):
    assert tag_for(code, tags.split()) == expected


@given(st.permutations(known_languages()))
def test_each_known_language_finds_its_own_tag(records):
    for form in (
        lambda x: x.nllb_code,
        lambda x: f">>{x.three_letter_codes[0]}<<",
        lambda x: f"__{x.code}__",
        lambda x: f"{x.code}_XX",
    ):
        wanted, *others = map(form, records)
        assert tag_for(records[0].code, [*others, wanted]) == wanted
        assert tag_for(records[0].code, others) is None

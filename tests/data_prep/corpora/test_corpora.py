"""The public corpora, in miniature and in their real layouts."""

import pytest
from helpers import read, write

from data_prep.corpora import rewrites
from data_prep.corpora.__main__ import main
from data_prep.corpora.archives import Archive
from data_prep.corpora.contractions import written_out
from data_prep.corpora.download import download
from data_prep.corpora.formats import sample
from tests.data_prep.corpora.miniatures import (
    pack,
    tabbed,
    write_formality,
    write_gyafc,
    write_jesc,
    write_wmt17,
)

PAIRS = [(f"Sentence {n // 2}.", f"Satz {n}.") for n in range(2000)]


def corpora(*args):
    main([str(arg) for arg in args])


def pairs_in(folder, split, lang="de"):
    return list(zip(read(folder / f"{split}.en"), read(folder / f"{split}.{lang}"), strict=True))


def test_tatoeba_splits_share_no_english_sentence(tmp_path):
    pairs = PAIRS + [(english.upper().replace(".", "!"), german) for english, german in PAIRS]
    lines = [f"{line}\tCC-BY 2.0" for line in tabbed(pairs)]
    pack(tmp_path / "site" / "deu-eng.zip", {"_about.txt": ["About"], "deu.txt": lines})
    mirror = (tmp_path / "site").as_uri()
    corpora("tatoeba-de", "--mirror", mirror, "--downloads", tmp_path / "kept", "--out", tmp_path / "out")

    splits = [pairs_in(tmp_path / "out", split) for split in ("train", "valid", "test")]
    assert sorted(pair for split in splits for pair in split) == sorted(pairs)
    assert sum(len({english[:-1].lower() for english, _ in split}) for split in splits) == 1000
    assert len(list((tmp_path / "out").iterdir())) == 6

    text = write(tmp_path / "deu.txt", tabbed(pairs))
    for index, data in enumerate((tmp_path / "kept", tmp_path / "kept" / "deu-eng.zip", tmp_path, text)):
        corpora("tatoeba-de", "--data", data, "--out", tmp_path / str(index))
        assert pairs_in(tmp_path / str(index), "test") == splits[2]


def test_wmt17_joins_its_parts_without_shifting_lines(tmp_path, caplog):
    train = [("a\rb", "c\u2028d\0"), ("", "leer"), *PAIRS[:6]]
    data = write_wmt17(tmp_path / "wmt", train, [("A  <b> &amp; c ", "D")], PAIRS[10:12], PAIRS[20:23])
    corpora("wmt17", "--data", data, "--out", out := tmp_path / "out")
    assert sorted(pairs_in(out, "train")) == sorted([("a b", "c\u2028d"), *train[1:]])
    assert pairs_in(out, "valid") == [("A <b> &amp; c", "D")]
    assert (pairs_in(out, "test"), pairs_in(out, "subtitles")) == (PAIRS[10:12], PAIRS[20:23])
    assert "rapid2016.tgz is not the published file" in caplog.text


def test_the_formality_corpus(tmp_path):
    spoken = [("Hi.", "Ça va."), ("Hi.", "Ça va."), ("", "Euh."), ("Bad_x000D_", "Mal."), ("Yes.", "Oui.")]
    data = write_formality(tmp_path / "copy", PAIRS[:7], PAIRS[7:9], PAIRS[9:12], spoken)
    corpora("formality", "--data", data, "--out", out := tmp_path / "out")
    found = [sorted(pairs_in(out, split, "fr")) for split in ("train", "valid", "test", "mslt")]
    assert found == [PAIRS[:7], PAIRS[7:9], PAIRS[9:12], spoken[::4]]
    commentary = data / "news-commentary-v14.en-fr.tsv.gz"
    assert download(Archive(commentary.as_uri(), ()), tmp_path / "kept").exists()


def test_gyafc_keeps_each_rewrite_beside_its_source(tmp_path):
    data = write_gyafc(tmp_path, PAIRS[:6], PAIRS[6:12])
    rewrites.main(["gyafc", str(data), "--out", str(out := tmp_path / "out")])

    def joined(first, second):
        return list(zip(read(out / first), read(out / second), strict=True))

    assert sorted(joined("train.informal", "train.formal")) == PAIRS[:6]
    assert sorted(joined("valid.informal", "valid.formal")) == sorted(4 * (PAIRS[6:12] + PAIRS[8:12]))
    assert set(joined("test.informal", "test.formal.ref3")) == set(PAIRS[6:12])
    assert set(joined("test.informal.ref0", "test.formal")) == set(PAIRS[8:12])

    (data / "GYAFC_Corpus/Family_Relationships/tune/formal.ref2").unlink()
    with pytest.raises(SystemExit, match=r"tune/formal\.ref2"):
        rewrites.main(["gyafc", str(data), "--list"])


@pytest.mark.parametrize(
    ("line", "full"),
    [
        ("I can’t, and you won't.", "I cannot, and you will not."),
        ("Don't say it's been easy.", "Do not say it has been easy."),
        ("What's that? We're here.", "What is that? We are here."),
        ("Don't you know?", None),
        ("He's tired.", None),
        ("I'd go, and I'll pay.", None),
        ("Go home.", None),
    ],
)
def test_contractions_are_written_out_where_that_is_safe(line, full):
    assert written_out(line) == full


def test_jesc_packed_or_unpacked(tmp_path):
    archive = write_jesc(tmp_path / "packed", [*PAIRS[:3], ("no tab",)], PAIRS[3:4], PAIRS[4:6])
    (tmp_path / "split").mkdir()
    for name, pairs in (("train", PAIRS[:3]), ("dev", PAIRS[3:4]), ("test", PAIRS[4:6])):
        write(tmp_path / "split" / name, tabbed(pairs))
    for index, data in enumerate((archive, tmp_path, tmp_path / "split")):
        corpora("jesc", "--data", data, "--out", out := tmp_path / str(index))
        found = [pairs_in(out, split, "ja") for split in ("train", "valid", "test")]
        assert found == [PAIRS[:3], PAIRS[3:4], PAIRS[4:6]]


def test_a_sample_is_repeatable_and_from_the_whole_file(tmp_path):
    files = [write(tmp_path / str(side), [pair[side] for pair in PAIRS]) for side in (0, 1)]
    chosen = list(sample("test", 100, *files))
    assert chosen == list(sample("test", 100, *files))
    places = {PAIRS.index(pair) for _, pair in chosen}
    assert len(places) == 100 and 30 < sum(place >= 1000 for place in places) < 70


def test_names_in_an_archive_are_never_paths(tmp_path):
    lines = tabbed(PAIRS[:1])
    members = {"../../train": lines, str(tmp_path / "dev"): lines, "split/test": lines, "../stray": lines}
    corpora("jesc", "--data", pack(tmp_path / "split.tar.gz", members), "--out", tmp_path / "out")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "split.tar.gz"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda folder: folder, "holds neither deu-eng.zip nor deu.txt"),
        (lambda folder: write(folder / "deu-eng.zip", ["<html>"]), "damaged or no archive"),
        (lambda folder: pack(folder / "fra-eng.zip", {"fra.txt": ["a\tb"]}), "does not hold deu.txt"),
        (lambda folder: write(folder / "deu.txt", ["no tabs"]), "no sentence pairs for train, valid, test"),
    ],
)
def test_a_bad_copy_leaves_nothing(tmp_path, make, message):
    with pytest.raises(SystemExit, match=message):
        corpora("tatoeba-de", "--data", make(tmp_path), "--out", tmp_path / "run" / "out")
    assert not list((tmp_path / "run").iterdir())

"""The public corpora, in miniature and in their real layouts."""

import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from helpers import read, write

from data_prep.common.errors import InputError
from data_prep.corpora import rewrites
from data_prep.corpora.__main__ import main
from data_prep.corpora.archives import Archive
from data_prep.corpora.contractions import written_out
from data_prep.corpora.download import download
from data_prep.corpora.formats import sample

PAIRS = [(f"Sentence {n // 2}.", f"Satz {n}.") for n in range(2000)]


def pack(path, members):
    path.parent.mkdir(exist_ok=True)
    contents = {name: "".join(f"{line}\n" for line in lines).encode() for name, lines in members.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, content in contents.items():
                zipped.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz") as tar:
            for name, content in contents.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
    return path


def tabbed(pairs):
    return ["\t".join(pair) for pair in pairs]


def sides(prefix, pairs, pair="de-en", lang="de"):
    return {f"{prefix}.{pair}.{name}": [x[side] for x in pairs] for side, name in enumerate(("en", lang))}


def sgml(lines):
    segments = [f'<seg id="{n}">{line}</seg>' for n, line in enumerate(lines, 1)]
    return ['<srcset setid="newstest" srclang="any">', '<doc docid="1">', "<p>", *segments, "</p>", "</doc>"]


def write_wmt17(folder, train, valid, test, subtitles):
    parts = {
        "training-parallel-europarl-v7.tgz": "training/europarl-v7",
        "training-parallel-commoncrawl.tgz": "commoncrawl",
        "training-parallel-nc-v12.tgz": "training/news-commentary-v12",
        "rapid2016.tgz": "./rapid2016",
    }
    for index, (name, prefix) in enumerate(parts.items()):
        pack(folder / name, {f"{prefix}.cs-en.en": ["Another pair."], **sides(prefix, train[index::4])})
    for year, pairs in ((16, valid), (17, test)):
        english, german = zip(*pairs, strict=True)
        prefix = f"test/newstest20{year}"
        members = {"deen-ref.en": ["Other way."], "ende-src.en": english, "ende-ref.de": german}
        pack(folder / f"wmt{year}-test.tgz", {f"{prefix}-{k}.sgm": sgml(v) for k, v in members.items()})
    pack(folder / "de-en.txt.zip", {"README": ["OPUS"], **sides("OpenSubtitles", subtitles)})
    return folder


def write_jesc(folder, train, valid, test):
    splits = {"split/train": train, "split/dev": valid, "split/test": test}
    return pack(folder / "split.tar.gz", {name: tabbed(pairs) for name, pairs in splits.items()})


def write_formality(folder, train, valid, test, spoken):
    pack(folder / "fr-en.tgz", sides("europarl-v7", train[::3], "fr-en", "fr"))
    commentary = "\n".join(tabbed(train[1::3])).encode()
    (folder / "news-commentary-v14.en-fr.tsv.gz").write_bytes(gzip.compress(commentary))
    pack(folder / "en-fr.txt.zip", sides("OpenSubtitles", train[2::3], "en-fr", "fr"))
    for name, members, pairs in (
        ("wmt13-test.tgz", ("test/newstest2013-src.en", "test/newstest2013-src.fr"), valid),
        ("test-full.tgz", [f"test-full/newstest2014-fren-{x}" for x in ("ref.en", "src.fr")], test),
    ):
        pack(
            folder / name, {f"{x}.sgm": sgml(pair[side] for pair in pairs) for side, x in enumerate(members)}
        )
    with zipfile.ZipFile(folder / "MSLT_Corpus.zip", "w") as zipped:
        for split in ("Dev", "Test"):
            for index, (english, french) in enumerate(spoken):
                stem = f"MSLT_Corpus/Data/MSLT_{split}_EN_20160516/MSLT_{split}_EN_{index:04}"
                for kind, text in {
                    "T1.en": "um",
                    "T2.en": english,
                    "T3.de": "Nein.",
                    "T3.fr": french,
                }.items():
                    zipped.writestr(
                        f"{stem}.{kind}.snt", f"{text if split == 'Test' else 'Dev.'}\r\n".encode("utf-16")
                    )
    return folder


def write_gyafc(folder, train, others):
    """From pairs of informal and formal text. The tuning and test sets of the two styles differ in size."""
    for index, domain in enumerate(("Entertainment_Music", "Family_Relationships")):
        for side, (style, other) in enumerate((("informal", "formal"), ("formal", "informal"))):
            for split in ("train", "tune", "test"):
                (parent := folder / "GYAFC_Corpus" / domain / split).mkdir(parents=True, exist_ok=True)
                pairs = train[index::2] if split == "train" else others[index::2][side:]
                write(parent / style, [pair[side] for pair in pairs])
                for number in range(0 if split == "train" else 4):
                    write(parent / f"{other}.ref{number}", [pair[1 - side] for pair in pairs])
    return folder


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


def test_wmt17_joins_its_parts_without_shifting_lines(tmp_path, capsys):
    train = [("a\rb", "c\u2028d\0"), ("", "leer"), *PAIRS[:6]]
    data = write_wmt17(tmp_path / "wmt", train, [("A  <b> &amp; c ", "D")], PAIRS[10:12], PAIRS[20:23])
    corpora("wmt17", "--data", data, "--out", out := tmp_path / "out")
    assert sorted(pairs_in(out, "train")) == sorted([("a b", "c\u2028d"), *train[1:]])
    assert pairs_in(out, "valid") == [("A <b> &amp; c", "D")]
    assert (pairs_in(out, "test"), pairs_in(out, "subtitles")) == (PAIRS[10:12], PAIRS[20:23])
    assert "rapid2016.tgz is not the published file" in capsys.readouterr().err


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


def test_only_the_right_file_is_kept(tmp_path):
    source, kept = pack(tmp_path / "a.tgz", {"a": ["text"]}), tmp_path / "kept"
    digest = hashlib.sha256(source.read_bytes()).hexdigest()
    for url, checksum, message in (
        (source.as_uri(), "md5:00", "checksum is not"),
        (write(tmp_path / "page.zip", ["<html>"]).as_uri(), None, "no archive"),
        ((tmp_path / "absent.zip").as_uri(), None, "give a copy with --data"),
    ):
        with pytest.raises(InputError, match=message):
            download(Archive(url, (), checksum), kept)
        assert not list(kept.iterdir())
    archive = Archive(source.as_uri(), (), f"sha256:{digest}")
    assert download(archive, kept).read_bytes() == source.read_bytes()
    source.unlink()
    assert download(archive, kept).exists()


def test_a_download_that_breaks_off_is_not_kept(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "100")
            self.end_headers()
            self.wfile.write(b"short")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(InputError, match="broke off after 5 of 100"):
            download(Archive(f"http://127.0.0.1:{server.server_port}/a.zip", ()), tmp_path)
    assert not list(tmp_path.iterdir())

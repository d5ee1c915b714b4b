"""Small copies of the public corpora, in their real layouts."""

import gzip
import io
import tarfile
import zipfile

from helpers import write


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

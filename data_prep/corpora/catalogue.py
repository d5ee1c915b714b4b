"""Where each corpus comes from, and how it is read.

The SHA-256 sums are those of TensorFlow Datasets' `wmt17_translate`, which the paper used, and the MD5 sums
are sacreBLEU's. We know of none for the other archives, and Tatoeba's files change with each edition.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from data_prep.corpora import formats
from data_prep.corpora.archives import Archive
from data_prep.languages import language

SUBTITLES_TEST_SIZE = 4566  # as in the paper


@dataclass(frozen=True)
class Corpus:
    """A corpus of English and `lang`. Each part is an archive and a reader for its members, in order."""

    lang: str
    parts: list[tuple[Archive, Callable[..., formats.Rows]]]


def _tatoeba(lang: str) -> Corpus:
    code = language(lang).three_letter_codes[0]
    archive = Archive(f"https://www.manythings.org/anki/{code}-eng.zip", (f"{code}.txt",))
    return Corpus(lang, [(archive, formats.tabbed_unsplit)])


def _sides(prefix: str, pair: str = "de-en", lang: str = "de") -> tuple[str, str]:
    return f"{prefix}.{pair}.en", f"{prefix}.{pair}.{lang}"


def _newstest(year: int, md5: str) -> Archive:
    return Archive(
        f"https://data.statmt.org/wmt{year}/translation-task/test.tgz",
        (f"test/newstest20{year}-ende-src.en.sgm", f"test/newstest20{year}-ende-ref.de.sgm"),
        f"md5:{md5}",
        saved_as=f"wmt{year}-test.tgz",
    )


_WMT17_TRAIN = [
    Archive(
        "https://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz",
        _sides("training/europarl-v7"),
        "sha256:0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7",
    ),
    Archive(
        "https://www.statmt.org/wmt13/training-parallel-commoncrawl.tgz",
        _sides("commoncrawl"),
        "sha256:c7a74e2ea01ac6c920123108627e35278d4ccb5701e15428ffa34de86fa3a9e5",
    ),
    Archive(
        "https://data.statmt.org/wmt17/translation-task/training-parallel-nc-v12.tgz",
        _sides("training/news-commentary-v12"),
        "sha256:2b45f30ef1d550d302fd17dd3a5cbe19134ccc4c2cf50c2dae534aee600101a2",
    ),
    Archive(
        "https://data.statmt.org/wmt18/translation-task/rapid2016.tgz",
        _sides("rapid2016"),
        "sha256:41557dd5d8f0ed3a6d98bce3b798b1a9d3b68361eb99d902329ddbb943a6b55a",
    ),
]
_SUBTITLES = Archive(
    "https://object.pouta.csc.fi/OPUS-OpenSubtitles/v2018/moses/de-en.txt.zip", _sides("OpenSubtitles")
)
_JESC = Archive(
    "https://nlp.stanford.edu/projects/jesc/data/split.tar.gz", ("split/train", "split/dev", "split/test")
)
_EUROPARL_FR = Archive("https://www.statmt.org/europarl/v7/fr-en.tgz", _sides("europarl-v7", "fr-en", "fr"))
_COMMENTARY_FR = Archive(
    "https://data.statmt.org/news-commentary/v14/training/news-commentary-v14.en-fr.tsv.gz",
    ("news-commentary-v14.en-fr.tsv",),
)
_SUBTITLES_FR = Archive(
    "https://object.pouta.csc.fi/OPUS-OpenSubtitles/v2016/moses/en-fr.txt.zip",
    _sides("OpenSubtitles", "en-fr", "fr"),
)
_NEWSTEST_2013 = Archive(
    "https://statmt.org/wmt13/test.tgz",
    ("test/newstest2013-src.en.sgm", "test/newstest2013-src.fr.sgm"),
    "md5:48eca5d02f637af44e85186847141f67",
    saved_as="wmt13-test.tgz",
)
_NEWSTEST_2014 = Archive(
    "https://statmt.org/wmt14/test-full.tgz",
    ("test-full/newstest2014-fren-ref.en.sgm", "test-full/newstest2014-fren-src.fr.sgm"),
    "md5:a8cd784e006feb32ac6f3d9ec7eb389a",
)
_MSLT = Archive(
    "https://download.microsoft.com/download/1/4/8/1489BF45-93AA-4B38-B4DA-5CA5678B2121/MSLT_Corpus.zip", ()
)

CORPORA = {
    "tatoeba-de": _tatoeba("de"),
    "tatoeba-fr": _tatoeba("fr"),
    "tatoeba-ja": _tatoeba("ja"),
    "wmt17": Corpus(
        "de",
        [
            *((archive, partial(formats.parallel, "train")) for archive in _WMT17_TRAIN),
            (_newstest(16, "3d809cd0c2c86adb2c67034d15c4e446"), partial(formats.sgml, "valid")),
            (_newstest(17, "86a1724c276004aa25455ae2a04cef26"), partial(formats.sgml, "test")),
            (_SUBTITLES, partial(formats.sample, "subtitles", SUBTITLES_TEST_SIZE)),
        ],
    ),
    "jesc": Corpus("ja", [(_JESC, formats.tabbed_splits)]),
    "formality": Corpus(
        "fr",
        [
            (_EUROPARL_FR, partial(formats.parallel, "train")),
            (_COMMENTARY_FR, partial(formats.tabbed, "train")),
            (_SUBTITLES_FR, partial(formats.parallel, "train")),
            (_NEWSTEST_2013, partial(formats.sgml, "valid")),
            (_NEWSTEST_2014, partial(formats.sgml, "test")),
            (_MSLT, partial(formats.mslt, "mslt")),
        ],
    ),
}

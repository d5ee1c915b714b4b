"""Reading a folder that fairseq-preprocess wrote, for `prepare --binarised`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path

from data_prep.common.binarised import TokenReader, read_dictionary
from data_prep.common.errors import InputError
from data_prep.common.subwords import Vocabulary
from data_prep.common.subwords.stock import Side, stock_vocabulary
from data_prep.languages import language
from data_prep.prepare.parallel import Indices, SplitPart, fitted_to
from data_prep.prepare.settings import PrepareSettings

INDEX_NAME = re.compile(r"(?P<split>[^.]+)\.(?P<pair>[^.]+)\.(?P<lang>[^.]+)\.idx")


def with_splits_of(folder: Path, settings: PrepareSettings) -> PrepareSettings:
    """The settings with the folder's languages, unless they are given, and with its splits as prefixes."""
    if not folder.is_dir():
        raise InputError(f"--binarised: {folder} is no folder")
    files = [match for path in sorted(folder.iterdir()) if (match := INDEX_NAME.fullmatch(path.name))]
    source, target = _languages(folder, files, settings)
    own = [x for x in files if x["pair"] in (f"{source}-{target}", f"{target}-{source}")]
    sources, targets = ({x["split"] for x in own if x["lang"] == lang} for lang in (source, target))
    for split in sorted(sources | targets | {"train", "valid"}):
        if split not in sources & targets:
            lang = target if split in sources else source
            raise InputError(
                f"{folder} has no {split}.{source}-{target}.{lang}.idx; a split needs both sides"
            )
    # fairseq-train joins train1, train2 and so on to train.
    train = ["train", *takewhile(sources.__contains__, (f"train{n}" for n in count(1)))]
    return replace(
        settings,
        source_lang=source,
        target_lang=target,
        train=[str(folder / split) for split in train],
        valid=str(folder / "valid"),
        held_out=[str(folder / split) for split in sorted(sources - {*train, "valid"})],
    )


def data_bin_vocabulary(folder: Path, settings: PrepareSettings) -> Vocabulary:
    paths = {lang: folder / f"dict.{lang}.txt" for lang in settings.langs}
    sides = [Side(path, read_dictionary(path), language(lang).code) for lang, path in paths.items()]
    vocabulary = stock_vocabulary(sides, settings.subword_model, [folder])
    return fitted_to(data_bin_part(settings.train[0], settings, vocabulary), vocabulary)


def data_bin_part(prefix: str, settings: PrepareSettings, vocabulary: Vocabulary) -> SplitPart:
    """The pairs of one split, whose files may be named for either direction."""
    source, target = settings.langs
    pair = (
        f"{source}-{target}"
        if Path(f"{prefix}.{source}-{target}.{source}.idx").exists()
        else f"{target}-{source}"
    )
    stems = Path(f"{prefix}.{pair}.{source}"), Path(f"{prefix}.{pair}.{target}")
    readers = list(map(TokenReader, stems))
    for reader, subwords in zip(readers, vocabulary, strict=True):
        reader.check(subwords.size)
    if len(readers[0]) != len(readers[1]):
        raise InputError(f"{stems[0]} has {len(readers[0])} sentences but {stems[1]} has {len(readers[1])}")
    return SplitPart(*stems, partial(_rows, *readers), vocabulary)


def _rows(sources: TokenReader, targets: TokenReader) -> Iterator[Indices]:
    return (Indices(sources[row], targets[row]) for row in range(len(sources)))


def _languages(folder: Path, files: list[re.Match[str]], settings: PrepareSettings) -> tuple[str, str]:
    """The one pair of languages in the files' names that agrees with -s and -t. It may be turned round."""
    named = {
        (x["lang"], x["pair"].removeprefix(f"{x['lang']}-"))
        for x in files
        if x["pair"].startswith(f"{x['lang']}-")
    }
    if not named:
        raise InputError(f"{folder} has no files like train.en-de.en.idx, which fairseq-preprocess writes")
    for pairs in (named, {(target, source) for source, target in named}):
        found = [x for x in pairs if all(a in ("", b) for a, b in zip(settings.langs, x, strict=True))]
        if len(found) == 1:
            return found[0]
        if found:
            break
    raise InputError(f"{folder} has {', '.join(sorted(map('-'.join, named)))}; choose one pair by -s and -t")

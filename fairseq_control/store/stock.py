"""The languages and subwords of a stock fairseq checkpoint, which holds neither dictionaries nor codes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairseq_control.patches import compat  # noqa: F401

# isort: split
from fairseq.data.data_utils import infer_language_pair

from data_prep.common.binarised import read_dictionary
from data_prep.common.errors import InputError
from data_prep.common.subwords import SPECIALS, Vocabulary
from data_prep.common.subwords.stock import Side, stock_vocabulary
from data_prep.languages import language
from fairseq_control.models.checkpoint import task_settings, training_data
from fairseq_control.store.hub.languages import is_among, wrong_direction


def trained_languages(state: dict[str, Any]) -> Sequence[str | None]:
    """The languages of a checkpoint's training: given as flags, or else in the names of its data files."""
    given = [task_settings(state).get(f"{side}_lang") for side in ("source", "target")]
    data = training_data(state)
    return infer_language_pair(str(data)) if not all(given) and data.is_dir() else given


def check_direction(state: dict[str, Any], path: Path, source_lang: str, target_lang: str) -> None:
    trained = trained_languages(state)
    if is_among(target_lang, [trained[0] or ""]) or is_among(source_lang, [trained[1] or ""]):
        raise wrong_direction(path, f"{trained[0]} to {trained[1]}", source_lang, target_lang)


def checkpoint_vocabulary(
    state: dict[str, Any],
    path: Path,
    langs: Sequence[str],
    subword_models: Sequence[Path],
    data: Path | None = None,
) -> Vocabulary:
    """Looks in `data`, or else beside the checkpoint, as in fairseq's downloads, and in its training data."""
    names = [f"dict.{lang}.txt" for lang in langs]
    folders = [data] if data else [path.parent, training_data(state)]
    if not (folder := next((x for x in folders if all((x / name).is_file() for name in names)), None)):
        place = f"in {data}" if data else "beside it"
        raise InputError(f"put the dictionaries of {path} {place}, as {' and '.join(names)}")
    sides = []
    for name, lang, coder in zip(names, langs, ("encoder", "decoder"), strict=True):
        symbols = read_dictionary(folder / name)
        size, words = (
            len(SPECIALS) + len(symbols),
            len(state["model"].get(f"{coder}.embed_tokens.weight", ())),
        )
        if size != words:
            raise InputError(f"{folder / name} has {size} symbols, but {path} has {words}")
        sides.append(Side(folder / name, symbols, language(lang).code))
    return stock_vocabulary(sides, subword_models, [folder, path.parent])

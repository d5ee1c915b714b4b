"""Writes the sheets and the key of a comparison, and counts the answers that come back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder, read_versioned, write_versioned
from fairseq_control.evaluation.bootstrap import Json, number
from fairseq_control.evaluation.human import statistics
from fairseq_control.evaluation.human.sheets import ANSWERS, SAME, read_sheet, write_sheet
from fairseq_control.evaluation.human.statistics import LOSS, TIE, WIN, Judgment
from fairseq_control.evaluation.human.study import Item, Study

KEY_FILE, FORMAT, VERSION = "key.json", "fairseq-control comparison", 1


def write_study(study: Study, system: Path, baseline: Path, out: Path) -> None:
    with new_folder(out) as folder:
        (folder / "sheets").mkdir()  # apart from the key, so that this folder can be handed out
        for rater in {item.rater for item in study.items.values()}:
            texts = {name: study.texts[name] for name, item in study.items.items() if item.rater == rater}
            write_sheet(folder / "sheets" / f"rater-{rater}.csv", study.question, texts)
        key = {
            "question": study.question,
            "system": str(system),
            "baseline": str(baseline),
            "identical": study.identical,
            "items": {name: item._asdict() for name, item in study.items.items()},
        }
        write_versioned(folder / KEY_FILE, FORMAT, VERSION, key)


def read_study(key: Path, sheets: Sequence[Path], mace: bool = False) -> Json:
    with read_versioned(key / KEY_FILE if key.is_dir() else key, FORMAT, VERSION) as fields:
        items = {name: Item(**item) for name, item in fields["items"].items()}
        results = {name: fields[name] for name in ("question", "system", "baseline", "identical")}
    judgments = _judgments(items, sheets)
    verdicts, alpha = statistics.majority(judgments), statistics.alpha(judgments)
    given, answered = Counter(x.rater for x in items.values()), Counter(x.rater for x in judgments)
    results |= {
        "pairs": len(verdicts),
        "raters": {x: {"answered": answered[x], "unanswered": given[x] - answered[x]} for x in given},
        "alpha": None if alpha is None else number(alpha),
        "majority": statistics.tally(verdicts.values()),
    }
    if mace:
        verdicts, competence = statistics.mace(judgments)
        results["mace"] = statistics.tally(verdicts.values())
        results["mace"]["competence"] = {rater: number(value) for rater, value in competence.items()}
    return results


def _judgments(items: Mapping[str, Item], sheets: Sequence[Path]) -> list[Judgment]:
    places: dict[str, str] = {}
    judgments = []
    for place, name, typed in (row for sheet in sheets for row in read_sheet(sheet) if row.answer):
        if name not in items:
            raise InputError(f"{place}: the key has no item {name!r}; is the sheet from another comparison?")
        if name in places:
            raise InputError(
                f"{place}: {name} is already answered in {places[name]}; a sheet is for one rater"
            )
        if not (answer := ANSWERS.get(typed.lower())):
            raise InputError(f"{place}: cannot read the answer {typed!r}; write A, B or {SAME}, or nothing")
        places[name], item = place, items[name]
        outcome = TIE if answer == SAME else WIN if answer == item.system_side else LOSS
        judgments.append(Judgment(item.rater, item.line, outcome))
    if not judgments:
        raise InputError(f"no row is answered in {', '.join(map(str, sheets))}")
    return sorted(judgments)  # so that the order of rows and files changes nothing

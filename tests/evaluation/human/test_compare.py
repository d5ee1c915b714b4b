"""`fairseq-control compare`. Every judgment here is made up."""

import csv
import io
import json
import random
import sys
from pathlib import Path

import pytest
from helpers import control, write

from fairseq_control.evaluation.human.statistics import Judgment, alpha, mace, majority, sign_test

OURS = [f'ours {n}; "café", yes' for n in range(12)] + ["equal", ""]
THEIRS = [f"theirs {n}" for n in range(12)] + ["equal ", ""]
SHEETS = [Path(f"study/sheets/rater-{n}.csv") for n in (1, 2, 3)]


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("ours", OURS)
    write("theirs", THEIRS)
    compare("study", "--style", "formal")


def compare(out, *flags):
    control("compare", "write", "ours", "theirs", "--out", out, *flags)
    return load(Path(out, "sheets/rater-1.csv"))


def results(*args):
    return json.loads("".join(control("compare", "read", "study", *args)))


def load(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def save(rows, path=Path("saved.csv"), encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def filled(path):
    """Ours wins the first seven pairs, ties three and loses two."""
    header, *rows = load(path)
    for row in rows:
        ours, theirs = "AB" if row[1].startswith("ours") else "BA"
        n = int(row[1 if theirs == "A" else 2].split()[1])
        row[3] = ours if n < 7 else "same" if n < 10 else theirs
    return [header, *rows]


def test_sheets_are_blind_shuffled_and_without_identical_pairs():
    sheets = [load(path)[1:] for path in SHEETS]
    for rows in sheets:
        assert sorted(sorted(row[1:3]) for row in rows) == sorted(
            map(list, zip(OURS[:12], THEIRS, strict=False))
        )
        assert sum(row[1].startswith("ours") for row in rows) == 6
    assert len({tuple(min(row[1:3]) for row in rows) for rows in sheets}) == 3
    assert load(SHEETS[0])[0] == ["item", "A", "B", "answer: Which is more formal? A, B or same"]
    assert compare("again", "--style", "formal") == load(SHEETS[0])
    assert compare("other", "--style", "formal", "--seed", 2) != load(SHEETS[0])


def test_meaning_shows_the_reference_and_formulas_stay_text():
    write("reference", [f"{'=+-@'[n % 4]}{n}" for n in range(14)])
    header, *rows = compare("meaning", "--meaning", "reference", "--sample", 9)
    assert header[1] == "reference" and len(rows) == 9
    for _, reference, *texts, _ in rows:
        n = int(max(texts).split()[1])
        assert reference == f"'{'=+-@'[n % 4]}{n}"


def test_answers_come_back_through_the_key():
    found = results(*(save(filled(path), path) for path in SHEETS))
    assert found["majority"] == {"win": 7, "tie": 3, "loss": 2, "p_value": 0.2266}  # 8 of 11
    assert (found["alpha"], found["pairs"], found["identical"]) == (1, 12, 2)


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (list, {"encoding": "utf-8-sig", "delimiter": ";"}),
        (list, {"encoding": "utf-16", "delimiter": "\t"}),
        (list, {"encoding": "cp1252", "lineterminator": "\r"}),
        (lambda rows: [rows[0], *rows[:0:-1]], {"lineterminator": "\n"}),
        (lambda rows: [[cell.swapcase() for cell in row] for row in rows], {}),
        (lambda rows: [["My answers, item by item"], [], *rows[:4], [""] * 4, *rows[4:], ["thanks"]], {}),
        (lambda rows: [["", f" {row[3]} ", "a\nnote", row[0]] for row in rows], {"delimiter": ";"}),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(change, options):
    rows = filled(SHEETS[0])
    expected = results(save(rows))
    assert results(save(change(rows), **options)) == expected


def test_unanswered_rows_are_counted():
    rows = filled(SHEETS[0])
    found = results(save([rows[0], rows[1][:3], *rows[3:]]), SHEETS[1])
    assert found["raters"]["1"] == {"answered": 10, "unanswered": 2}
    assert (found["raters"]["2"]["answered"], found["pairs"], found["alpha"]) == (0, 10, None)


def test_bad_input_is_named():
    header, row, *_ = filled(SHEETS[0])
    foreign = compare("other", "--style", "informal")[1]
    for rows, message in [
        ([header, [*row[:3], "yes"]], "saved.csv, line 2: cannot read the answer 'yes'; write A, B or same"),
        ([header, row, row], "line 3: .* is already answered in saved.csv, line 2"),
        ([header, [*foreign[:3], "A"]], "another comparison"),
        ([row], "no header with the columns item and answer"),
        ([[*header, "Answer"], row], "two answer columns"),
        ([header], "no row is answered"),
    ]:
        with pytest.raises(SystemExit, match=message):
            results(save(rows))
    for text, message in [
        ("PK\3\4\0", "save the sheet as CSV"),
        ('item,answer\n"x,A', "line 2: broken quotation"),
    ]:
        with pytest.raises(SystemExit, match=message):
            results(write("saved.csv", [text]))
    with pytest.raises(SystemExit, match="nothing to compare"):
        control("compare", "write", "ours", "ours", "--style", "formal", "--out", "none")
    with pytest.raises(SystemExit, match="already exists"):
        compare("study", "--style", "formal")


def test_the_sign_test_on_the_counts_of_the_paper():
    assert sign_test(151, 80, 52) == pytest.approx(3.9e-9, rel=0.05)
    assert sign_test(153, 84, 61) == pytest.approx(1.1e-7, rel=0.05)
    assert sign_test(205, 217, 155) == pytest.approx(0.041, abs=1e-3)
    assert sign_test(5, 0, 0) == sign_test(0, 1, 5) == 2 / 32
    assert sign_test(0, 1, 0) == 1


def judged(*raters):
    return [Judgment(r, n, x) for r, row in enumerate(raters) for n, x in enumerate(row) if x != "."]


def test_alpha_on_krippendorffs_example_with_missing_values():
    judgments = judged("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert alpha(judgments) == pytest.approx(0.743, abs=1e-3)
    assert alpha(judged("11", "11")) is None


def test_a_split_vote_is_a_tie():
    assert majority(judged(["win", "win"], ["loss", "win"], [".", "loss"])) == {0: "tie", 1: "win"}


def test_mace_sees_through_raters_who_guess():
    pytest.importorskip("crowdkit")
    generator, outcomes = random.Random(1), ["win", "tie", "loss"]
    truth = generator.choices(outcomes, k=150)
    guesses = [generator.choices(outcomes, weights, k=150) for weights in ([9, 1, 1], [9, 1, 1], [1, 1, 1])]
    judgments = judged(*guesses, truth, truth)[::-1]
    verdicts, competence = mace(judgments)
    assert verdicts == dict(enumerate(truth)) != majority(judgments)
    assert max(competence[rater] for rater in range(3)) < 0.2 and min(competence[3], competence[4]) > 0.9
    found = results(*(save(filled(path), path) for path in SHEETS), "--mace")
    assert found["mace"].items() > found["majority"].items()


def test_mace_without_its_library_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "crowdkit.aggregation", None)
    with pytest.raises(SystemExit, match=r"pip install .crowd-kit"):
        results(save(filled(SHEETS[0])), "--mace")

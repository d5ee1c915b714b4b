"""Writes a table as a LaTeX `tabular` with the rules of booktabs, rounded as on the page."""

import re
from collections.abc import Iterable

from fairseq_control.evaluation.report.tables import Cell, Table

ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "±": r"$\pm$",
    "−": "$-$",
    "→": r"$\rightarrow$",
}
# The page's own δ stands alone, and pdfLaTeX needs it as mathematics. Greek words are left as they are.
_SPECIAL = re.compile(rf"[{re.escape(''.join(ESCAPES))}]|\bδ\b")
_LIGATURE = re.compile(r"([-',])(?=\1)")  # TeX would join two hyphens into a dash, and so on
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def latex_table(table: Table) -> str:
    alignment = "".join("r" if cell.is_figure else "l" for cell in table.header)
    groups = [[_row(map(_cell, row)) for row in group] for group in table.groups if group]
    has_blocks = any(len(group) > 1 for group in groups)
    lines = [
        r"% Needs \usepackage{booktabs} and, with pdfLaTeX, \usepackage[T1]{fontenc}.",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row(map(escape, table.titles)),
        r"\midrule",
        ("\n\\midrule\n" if has_blocks else "\n").join("\n".join(group) for group in groups),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def escape(text: str) -> str:
    """LaTeX source that prints the text, and runs no part of it as a command."""
    text = _SPECIAL.sub(lambda found: ESCAPES.get(found[0], r"$\delta$"), _CONTROL.sub(" ", text))
    return _LIGATURE.sub(r"\1{}", text)


def _cell(cell: Cell) -> str:
    first, *others = cell.lines
    text = " ".join([first, *(f"({line})" for line in others)])
    return escape(text.replace("-", "−") if cell.numbers else text)


def _row(cells: Iterable[str]) -> str:
    row = " & ".join(cells)
    # The command that ends the row above would take a bracket or a star for its own argument.
    return "{}" * row.lstrip().startswith(("[", "*")) + row + r" \\"

"""A narrow register: it leaves alone the sentences that address nobody, and is not mixed with another."""

import re
from collections.abc import Sequence

import numpy as np

from data_prep import politeness
from data_prep.corpora.addresses import SEVERAL_ADDRESSED
from data_prep.languages import language
from data_prep.politeness.english import Source
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.request import MAX_STRENGTH
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.reader import Reader, Rows, RowSearch

STRONGER = (1.4, 1.8)  # the factors of the strength at which a sentence in the wrong register is tried again


class RegisterSearch:
    """A `RowSearch` that first translates without the register, unless the source says "you"."""

    def __init__(
        self, search: RowSearch, sources: Sequence[Sequence[int]], dials: Dials, reader: Reader
    ) -> None:
        self.search, self.reader, self.sources = search, reader, [reader.source(x) for x in sources]
        self.column = dials.names.index("politeness")
        levels = dials.attributes[self.column].levels
        self.registers = {value: name for name, value in levels.items() if name != "unknown"}
        self.rules = politeness.rules_of(dials.attributes)
        self.signs = language(reader.target_lang).register_signs or {}

    def __call__(self, controls: np.ndarray, rows: Rows) -> Hypotheses:
        values, strengths = controls[:, self.column].T
        asked = {row: self.registers[values[row]] for row in rows if values[row] in self.registers}
        unsure = [row for row in asked if not Source(self.sources[row]).has("you")]
        first = controls.copy()
        first[unsure, self.column, 0] = np.nan
        found = dict(zip(rows, self.search(first, rows), strict=True))
        if again := [row for row in unsure if self._shown(row, self.reader.best(found[row]))]:
            found.update(zip(again, self.search(controls, again), strict=True))

        # A weak request is meant to be weak. Several people may need the polite form, as with French vous.
        wrong = [
            row for row in asked if strengths[row] >= 1 and not SEVERAL_ADDRESSED.search(self.sources[row])
        ]
        for factor in STRONGER:
            wrong = [row for row in wrong if self._shown(row, self.reader.best(found[row])) - {asked[row]}]
            if not wrong:
                break
            stronger = controls.copy()
            stronger[wrong, self.column, 1] = np.minimum(factor * strengths[wrong], MAX_STRENGTH)
            for row, outputs in zip(wrong, self.search(stronger, wrong), strict=True):
                if self._shown(row, self.reader.best(outputs)) == {asked[row]}:
                    found[row] = outputs
        return [found[row] for row in rows]

    def _shown(self, row: int, text: str) -> set[str]:
        """The registers in a translation. The annotator names only the prevailing one."""
        labels = politeness.label(self.reader.target_lang, [text], [self.sources[row]], rules=self.rules)
        return {*labels, *(name for name, sign in self.signs.items() if re.search(sign, text))} - {"unknown"}

"""How length, register and word order change when one dial is turned."""

import numpy as np

from fairseq_control.evaluation.bootstrap import Json, Scores, percent, share_counts, summarise
from fairseq_control.evaluation.corpus import Rows
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import (
    UNASKED,
    Plan,
    length_variant,
)
from fairseq_control.evaluation.measures import length
from fairseq_control.evaluation.measures.monotonicity import mean_delta
from fairseq_control.evaluation.measures.politeness import registers
from fairseq_control.evaluation.sections.base import Section
from fairseq_control.evaluation.sections.monotonicity import deltas
from fairseq_control.evaluation.sections.politeness import requested

DIALS = ("length", "politeness", "monotonicity")

TEMPLATE = """\
<p>How the output changes from what the model writes unasked, when one dial is turned. Shaded cells are the
dial's own effect; the others would be zero if the dials were independent. Politeness is turned only where the
reference has a register.</p>
{% call table(["system", "request"], ["length, %", "register changed, % of sentences", "δ"]) %}
{% for name, own in test.interference.items() %}
<tbody>
{% for variant, row in own.items() if row %}
<tr>{{ system(name, loop.first) }}<th>{{ variant }}</th>
  {% for dial, key, digits, sign in [("length", "length", 1, "+"), ("politeness", "register", 1, ""),
  ("monotonicity", "delta", 3, "+")] %}
  <td class="{{ 'turned' if variant.startswith(dial) else '' }}">{{ value(row.get(key), digits, sign) }}</td>
  {% endfor %}
</tr>
{% else %}
<tr>{{ system(name) }}<th class="faint" colspan="4">–</th></tr>
{% endfor %}
</tbody>
{% endfor %}
{% endcall %}
"""


class Interference(Section):
    title = "One dial and the others"
    position = 90
    template = TEMPLATE

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return experiment.has_dial(*DIALS)

    def plan(self, test: Scorer) -> Plan:
        return {UNASKED: test.rows, **probes(test)}

    def measure(self, test: Scorer, outputs: Outputs) -> Json:
        return {
            variant: _changes(test, outputs, variant, rows) if outputs[variant] and rows else None
            for variant, rows in probes(test).items()
        }


def probes(test: Scorer) -> Plan:
    """The variants that turn each dial in both directions."""
    more_monotone, *_, less_monotone = deltas(test.lang).values()
    return {
        **dict.fromkeys(map(length_variant, (0.8, 1.2)), test.rows),
        **dict.fromkeys(map(requested, test.levels_with_register), test.rows_with_register),
        **dict.fromkeys([more_monotone, less_monotone], test.rows),
    }


def _changes(test: Scorer, outputs: Outputs, variant: str, rows: Rows) -> Json:
    """How each attribute of a variant differs from that of the unasked output."""
    turned, unasked = outputs[variant], outputs[UNASKED]
    pairs = list(zip(turned, unasked, strict=True))
    counts = map(length.counts, outputs.encode(turned, rows), outputs.encode(unasked, rows))
    changes = {"length": summarise([100 * (length.total_ratio(table.sum(0)) - 1) for table in counts])}
    if test.levels:
        found = [[registers(test.labels(lines, rows)) for lines in pair] for pair in pairs]
        changes["register"] = Scores([share_counts(np.not_equal(*x)) for x in found], percent).summary()
    if test.can_align:
        means = [[mean_delta(test.reordering(lines, rows)) for lines in pair] for pair in pairs]
        changes["delta"] = summarise([after - before for after, before in means])
    return changes

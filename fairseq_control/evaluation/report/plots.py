"""What each plot shows."""

from collections.abc import Iterator
from itertools import cycle

from fairseq_control.evaluation.bootstrap import Json, summarise
from fairseq_control.evaluation.plan import FACTORS, L_FIN
from fairseq_control.evaluation.report.charts import COLOURS, Curve, Panel, chart
from fairseq_control.evaluation.survival import KINDS

INTERVENTION = "intervention: wanted length / reference length"
MIN_MASS = 0.02  # past this cut, Δrel rests on a handful of references


def draw_all(results: Json) -> dict[str, str]:
    plots = Plots(results)
    panels = {
        "length-shift": plots.length("shift", "realized shift (slope)"),
        "length-ratio": plots.length("ratio", "total length / references' total"),
        "length-bleu": plots.length_bleu(),
        "length-buckets": plots.buckets(),
        "politeness-strength": plots.strengths(),
        "monotonicity-delta": plots.deltas(),
        "monotonicity-relative": plots.relative(),
        "survival": plots.survival(),
    }
    return {name: svg for name, own in panels.items() if (svg := chart(name, list(own)))}


def colours(results: Json) -> dict[str, str]:
    return dict(zip(results["systems"], cycle(COLOURS)))


class Plots:
    def __init__(self, results: Json) -> None:
        self.results, self.colours = results, colours(results)

    def length(self, measure: str, label: str) -> Iterator[Panel]:
        ideal = _guide("ideal", {factor: factor for factor in FACTORS})
        for name, found in self._sets("length"):
            yield Panel(name, INTERVENTION, label, self._curves(found["length"], "factors", measure), [ideal])

    def length_bleu(self) -> Iterator[Panel]:
        for name, found in self._sets("length"):
            curves = self._curves(found["length"], "factors", "bleu")
            yield Panel(
                name, INTERVENTION, "BLEU", curves + self._curves(found["length"], "rewriter", "bleu")
            )

    def buckets(self) -> Iterator[Panel]:
        for name, found in self._sets("length"):
            curves = self._curves(found["length"], "buckets", "shift")
            yield Panel(name, "buckets from the reference's", "realized shift (slope)", curves)

    def strengths(self) -> Iterator[Panel]:
        systems = self.results["systems"]
        settings = dict.fromkeys(x for own in systems.values() for x in own["tuning"][0] if x != L_FIN)
        for measure, label in [("accuracy", "accuracy on dev, %"), ("bleu", "BLEU on dev")]:
            for setting in settings:
                curves = []
                for name, system in systems.items():
                    by_value = zip(
                        *(x.get(setting, {}).get("trials", []) for x in system["tuning"]), strict=False
                    )
                    points = {x[0]["value"]: summarise([trial[measure] for trial in x]) for x in by_value}
                    curves.append(Curve(name, points, self.colours[name]))
                yield Panel(setting.split()[-1], "strength, or raw weight", label, curves)

    def deltas(self) -> Iterator[Panel]:
        for _, found in self._sets("monotonicity"):
            section = found["monotonicity"]
            asked = [float(delta) for delta in next(iter(section.values()))["requested"]]
            ideal = _guide("ideal", {delta: delta for delta in asked})
            yield Panel("", "requested δ", "measured δ", self._curves(section, "requested", "delta"), [ideal])
            yield Panel("", "requested δ", "BLEU", self._curves(section, "requested", "bleu"))

    def relative(self) -> Iterator[Panel]:
        titles = {"neutral": "neutral", "oracle": "oracle", "more": "more monotone", "less": "less monotone"}
        for _, found in self._sets("monotonicity"):
            mass = {cut: x for cut, x in found["references"]["mass"].items() if x and x >= MIN_MASS}
            guides = [
                _guide("as the references", {float(cut): 1 for cut in mass}),
                _guide("references' Δ(cut)/Δ(0)", {float(cut): x for cut, x in mass.items()}, "-."),
            ]
            for mode, title in titles.items():
                # A system without the dial is the one to compare with, so each panel shows it.
                curves = [
                    Curve(name, {float(cut): row["relative"][cut] for cut in mass}, self.colours[name])
                    for name, own in found["monotonicity"].items()
                    if (row := own[mode] or own["neutral"])
                ]
                yield Panel(title, "cut", "Δrel", curves, guides)

    def survival(self) -> Iterator[Panel]:
        for _, found in self._sets("survival"):
            for kind in KINDS:
                curves = [
                    x for part in ("factors", "rewriter") for x in self._curves(found["survival"], part, kind)
                ]
                yield Panel(kind, "intervention", "survive, %", curves)

    def _sets(self, section: str) -> list[tuple[str, Json]]:
        return [(name, found) for name, found in self.results["sets"].items() if section in found]

    def _curves(self, section: Json, part: str, measure: str) -> list[Curve]:
        suffix, style = (" rewriter", "--") if part == "rewriter" else ("", "o-")
        curves = []
        for name, own in section.items():
            points = {float(x): row[measure] for x, row in own[part].items() if row}
            defined = {x: point for x, point in points.items() if point["mean"] is not None}
            curves.append(Curve(name + suffix, defined, self.colours[name], style))
        return curves


def _guide(label: str, values: dict[float, float], style: str = ":") -> Curve:
    return Curve(label, {x: {"mean": y} for x, y in values.items()}, style=style)

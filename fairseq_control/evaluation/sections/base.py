"""What a section of the report can define, and how the sections are found."""

from collections.abc import Sequence
from importlib import import_module
from typing import ClassVar

from fairseq_control.evaluation import sections
from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.discovery import module_names
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.tuning import Sweep
from fairseq_control.evaluation.experiment.variants import Plan
from fairseq_control.evaluation.report.charts import Charts


class Section:
    """A section of the report. Most need only a title, a position, a template, `plan` and `measure`.

    The methods are called in the order in which they stand here.
    """

    name: ClassVar[str]  # set to its module's name; it is used in --only and in results.json
    title: ClassVar[str]
    position: ClassVar[int]  # sections with lower numbers come first
    # Jinja source. It can use the keys of results.json, `test` for sets.test, and the macros of page.html.
    template: ClassVar[str]
    text: ClassVar[str] = "test"  # the field of EvaluateSettings that names the text that it needs
    out_of_domain: ClassVar[bool] = False  # whether it also runs on the out-of-domain sets
    uses_lengths: ClassVar[bool] = False  # whether it asks for the factors of --lengths

    def __init_subclass__(cls) -> None:
        cls.name = cls.__module__.rpartition(".")[2]

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        """Whether the report has this section when --only is not given."""
        return True

    @classmethod
    def obstacle(cls, experiment: Experiment) -> str | None:
        """Why the section cannot be measured, if it cannot. The report then says so, and leaves it out."""
        return None

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment

    def notes(self) -> list[str]:
        """Sentences for the log and the top of the page, about what the section has to leave out."""
        return []

    def sweeps(self, model: Model, dev: Scorer) -> dict[str, Sweep]:
        """The variants to tune on the dev set for this model, by the names that `plan` uses for them."""
        return {}

    def plan(self, test: Scorer) -> Plan:
        """The rows to translate, by variant. What several sections ask for is translated once."""
        return {}

    def references(self, test: Scorer) -> Json:
        """Figures about the references alone, for sets.SET.references."""
        return {}

    def measure_all(self, test: Scorer, systems: Sequence[Outputs]) -> Json:
        """The section's entries in sets.SET. Override this to compare with the first system, the baseline."""
        return {self.name: {outputs.system: self.measure(test, outputs) for outputs in systems}}

    def measure(self, test: Scorer, outputs: Outputs) -> Json | list[Json]:
        """One system's figures, for sets.SET.NAME.SYSTEM. None stands for a variant it cannot express."""
        raise NotImplementedError

    def finish(self, results: Json) -> None:
        """Add to the results whatever belongs to no test set."""

    def charts(self, results: Json) -> Charts:
        """The panels of each chart, by the name under which the template shows it with `plot`."""
        return {}


def find_sections() -> list[type[Section]]:
    """All sections, in the order of the report."""
    return sorted(map(_load_section, module_names(sections)), key=lambda section: section.position)


def _load_section(name: str) -> type[Section]:
    module = import_module(f"{sections.__name__}.{name}")
    classes = [x for x in vars(module).values() if Section in getattr(x, "__mro__", ())]
    found = [x for x in classes if x.__module__ == module.__name__]
    if len(found) != 1:
        raise TypeError(f"{module.__file__} must define one subclass of Section, and has {len(found)}")
    return found[0]

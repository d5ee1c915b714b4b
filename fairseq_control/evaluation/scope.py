"""Which sections a report has, and which styles."""

from collections.abc import Sequence

from data_prep import politeness
from data_prep.common.attribute import BUILT_IN
from data_prep.common.errors import InputError
from fairseq_control.evaluation.attributes import reported
from fairseq_control.evaluation.settings import DEFAULT_STYLES, SECTIONS, TRANSFER, EvaluateSettings
from fairseq_control.evaluation.systems import Model


def check_inputs(settings: EvaluateSettings) -> None:
    if not settings.test and not settings.style_test:
        raise InputError("give --test, --style-test or both")
    for section in settings.sections or []:
        if not _has_text(settings, section):
            raise InputError(f"--only {section} needs {'--style-test' if section == TRANSFER else '--test'}")
    if not settings.test and (settings.dev or settings.out_of_domain):
        raise InputError("--dev and --out-of-domain need --test")


def choose_sections(settings: EvaluateSettings, models: Sequence[Model]) -> tuple[list[str], list[str]]:
    """The sections, and notes on what is left out though it may be expected."""
    dials = {x.name for model in models for x in model.translator.dials.attributes if not x.is_own}
    dials &= {"length", "politeness", "monotonicity"}
    has_style = any(model.translator.dials.style for model in models)
    useful = {
        **{name: name in dials for name in BUILT_IN},
        "attributes": bool(reported(models)),
        "style": has_style,
        "survival": "length" in dials,
        "interference": bool(dials),
        "examples": bool(dials) or not has_style,  # the style section has its own
    }
    sections = list(
        settings.sections or [x for x in SECTIONS if useful.get(x, True) and _has_text(settings, x)]
    )
    notes = []
    if not settings.dev and {"quality", "politeness"} & set(sections) and {"length", "politeness"} & dials:
        notes.append("Without --dev, L-Fin and the best politeness strength are left out.")
    for attribute, model in reported(models) if "attributes" in sections else ():
        if not model.translator.annotator.can_measure(attribute):
            notes.append(f"Without an --annotator for {attribute.name}, its accuracy is left out.")
    for section, possible, reason in [
        ("attributes", reported(models), "no model has an attribute of your own"),
        (
            "politeness",
            models[0].languages[1] in politeness.languages(),
            "the target language has no annotator",
        ),
        ("monotonicity", any(model.aligns for model in models), "no model has an alignment table"),
    ]:
        if section in sections and not possible:
            sections.remove(section)
            notes.append(f"{section.capitalize()} is left out: {reason}.")
    if not sections:
        raise InputError(f"nothing to evaluate. {notes[-1]}")
    return sections, notes


def choose_styles(settings: EvaluateSettings, models: Sequence[Model]) -> list[str]:
    found = {str(x.path): list(style.levels) for x in models if (style := x.translator.dials.style)}
    if settings.styles:
        found = {"--styles": list(settings.styles), **found}
    first, styles = next(iter(found.items()), ("", list(DEFAULT_STYLES)))
    for name, own in found.items():
        if set(own) != set(styles):
            raise InputError(f"{first} has the styles {','.join(styles)} but {name} has {','.join(own)}")
    return styles


def _has_text(settings: EvaluateSettings, section: str) -> bool:
    return bool(settings.style_test if section == TRANSFER else settings.test)

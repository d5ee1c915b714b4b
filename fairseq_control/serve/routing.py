"""Choosing a model and its request for a client that names only languages and a formality."""

from typing import Literal

from data_prep.common.errors import InputError
from data_prep.languages import language
from fairseq_control.controls.request import Request
from fairseq_control.serve.models import Model
from fairseq_control.serve.state import State

Formality = Literal["default", "more", "less", "prefer_more", "prefer_less"]
# The dials that can express a formality, each with its levels for more and for less.
FORMALITY_DIALS = {"politeness": ("polite", "informal"), "formality": ("formal", "informal")}


def model_for(state: State, source_lang: str | None, target_lang: str) -> Model:
    """The first model for these languages. Without a source language, there must be only one choice."""
    found = [
        model
        for model in state.models.values()
        if _writes(state, model, target_lang)
        and (not source_lang or language(source_lang).code == language(model.source_lang).code)
    ]
    if len({language(model.source_lang).code for model in found}) > 1:
        raise InputError("give source_lang: several models write this language, and none detects a language")
    if not found:
        raise InputError(_no_model(state, source_lang, target_lang))
    return found[0]


def target_codes(state: State, model: Model) -> list[str]:
    """The codes that a model is listed under, such as EN and EN-US."""
    code = language(model.target_lang).code
    regions = [x for x in [model.target_lang, *state.settings.regions] if _subtags(x)]
    return list(dict.fromkeys(_in_capitals(x) for x in [code, *regions] if language(x).code == code))


def formality_dial(model: Model) -> str | None:
    levels = {name: dial.get("levels", ()) for name, dial in model.attributes.items()}
    return next((x for x, ends in FORMALITY_DIALS.items() if set(ends) <= set(levels.get(x, ()))), None)


def request_for(
    state: State, model: Model, formality: Formality = "default", attr_weights: str = ""
) -> Request:
    """The server's own request, changed by what the client asks."""
    default = model.parser.parse(state.settings.attr_weights) if state.settings.attr_weights else None
    values = []
    if formality != "default":
        if dial := formality_dial(model):
            values.append((dial, FORMALITY_DIALS[dial][formality.endswith("less")]))
        elif not formality.startswith("prefer_"):
            raise InputError(
                f"formality={formality} needs a model with a politeness dial; prefer_{formality} does not"
            )
    return model.parser.parse(attr_weights, default, values)


def _no_model(state: State, source_lang: str | None, target_lang: str) -> str:
    pairs = [(x.source_lang.upper(), code) for x in state.models.values() for code in target_codes(state, x)]
    known = ", ".join(map(" to ".join, dict.fromkeys(pairs)))
    message = f"no model translates {source_lang or 'anything'} to {target_lang}; there is {known}"
    plain = language(target_lang).code.upper()
    if _subtags(target_lang) and any(code == plain for _, code in pairs):
        message += f". If {plain} will do, start the server with --region {target_lang}"
    return message


def _writes(state: State, model: Model, asked: str) -> bool:
    """Whether a model writes this language. Of a region it promises nothing, except as in DE-DE and FR-FR."""
    code = language(model.target_lang).code
    is_plain = language(asked).code == code and _subtags(asked) in ("", code)
    return is_plain or _in_capitals(asked) in target_codes(state, model)


def _subtags(code: str) -> str:
    return _in_capitals(code).partition("-")[2].lower()


def _in_capitals(code: str) -> str:
    return code.strip().upper().replace("_", "-")

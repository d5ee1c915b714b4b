"""The lists of languages, and the usage."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from fastapi import APIRouter

from data_prep.languages import language
from fairseq_control.serve.deepl.parameters import Parameters, given
from fairseq_control.serve.glossaries import pair_of
from fairseq_control.serve.routing import formality_dial, target_codes
from fairseq_control.serve.state import Shared, State

UNLIMITED = 10**12  # as DeepL reports an account without a limit
STABLE = {"status": "stable"}

router = APIRouter(tags=["DeepL"])


class Side(Parameters):
    type: Literal["source", "target"] = "source"
    enable_beta_languages: bool = False


@router.post("/v2/languages", include_in_schema=False)
@router.get("/v2/languages")
async def languages_v2(state: Shared, side: Annotated[Side, given(Side)]) -> list[dict[str, Any]]:
    """The source languages, or with `type=target` the target languages."""
    if side.type == "source":
        return [{"language": code, "name": _name(code)} for code in _sources(state)]
    return [
        {"language": code, "name": _name(code), "supports_formality": has_formality}
        for code, has_formality in _targets(state).items()
    ]


@router.get("/v3/languages")
async def languages_v3(state: Shared, resource: str) -> list[dict[str, Any]]:
    """The languages of `translate_text` or of `glossary`. DeepL's other resources have none here."""
    sources, targets = _sources(state), _targets(state)

    def features(code: str) -> Iterable[str]:
        formality = ["formality"] if targets.get(code) else []
        return ["glossary", "tag_handling", *formality] if resource == "translate_text" else []

    return [
        {
            "lang": language(code).code + "".join(code.partition("-")[1:]),
            "name": _name(code),
            "usable_as_source": code in sources,
            "usable_as_target": code in targets,
            "features": dict.fromkeys(features(code), STABLE),
            **STABLE,
        }
        for code in sorted({*sources, *targets})
        if resource in ("translate_text", "glossary")
    ]


@router.get("/v2/glossary-language-pairs")
async def glossary_language_pairs(state: Shared) -> dict[str, Any]:
    """The pairs of languages in which a glossary can be used."""
    pairs = sorted({pair_of(x.source_lang, x.target_lang) for x in state.models.values()})
    return {
        "supported_languages": [{"source_lang": source, "target_lang": target} for source, target in pairs]
    }


@router.post("/v2/usage", include_in_schema=False)
@router.get("/v2/usage")
async def usage(state: Shared) -> dict[str, int]:
    """The characters that `/v2/translate` has translated since the server started. There is no quota."""
    return {"character_count": state.characters, "character_limit": UNLIMITED}


def _sources(state: State) -> list[str]:
    return sorted({language(model.source_lang).code.upper() for model in state.models.values()})


def _targets(state: State) -> dict[str, bool]:
    """Each target language's code, and whether the first model for it can set the formality."""
    found: dict[str, bool] = {}
    for model in state.models.values():
        for code in target_codes(state, model):
            found.setdefault(code, bool(formality_dial(model)))
    return found


def _name(code: str) -> str:
    name, region = language(code).name or code, code.partition("-")[2]
    return f"{name} ({region})" if region and name != code else name

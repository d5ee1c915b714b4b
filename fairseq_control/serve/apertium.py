"""The translating call of Apertium's protocol. OmegaT lets one set that service's address, unlike DeepL's."""

from typing import Any

from fastapi import APIRouter

from data_prep.common.errors import InputError
from fairseq_control.serve.routing import model_for, request_for
from fairseq_control.serve.scheduler import check_size
from fairseq_control.serve.state import Shared
from fairseq_control.translate.segment import Segment

router = APIRouter(tags=["Apertium"])


@router.get("/apertium/translate")
async def translate(state: Shared, q: str, langpair: str) -> dict[str, Any]:
    """Translate the text `q`. `langpair` is as in en|de."""
    check_size(1, len(q))
    try:
        source_lang, _, target_lang = langpair.rpartition("|")
        model = model_for(state, source_lang, target_lang)
        (result,) = await state.scheduler.translate(model, [Segment(q, request_for(state, model))])
        if result.error:
            raise InputError(result.error)
    except InputError as error:
        # OmegaT shows this message only if the HTTP status is 200.
        return {"responseData": None, "responseDetails": str(error), "responseStatus": 400}
    return {"responseData": {"translatedText": result.text}, "responseDetails": None, "responseStatus": 200}

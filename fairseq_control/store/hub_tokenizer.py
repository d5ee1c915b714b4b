"""A model's tokenizer as our subwords, and the tokens that tell the model which language to write."""

import base64
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sentencepiece.sentencepiece_model_pb2 import ModelProto
from transformers import AutoTokenizer

from data_prep.common.errors import InputError
from data_prep.common.subwords import SPECIALS, UNKNOWN_SIGN, Subwords, Vocabulary
from fairseq_control.store.hub import Files

NLLB_CODES = {"en": "eng_Latn", "de": "deu_Latn", "fr": "fra_Latn", "ja": "jpn_Jpan"}
# T5 has neither letter, and writes its unknown symbol. What follows that tells which it means.
UMLAUTS = {
    "Ä": "nder|ngst|r[azgm]|u[sß]|hn|lte|gy|gä|pfel|sthe|ste\\b|th|qu",
    "Ö": r"ff|l(?!te)|ster|stl|ko|rt|de\b|fen",
}


class Frame(NamedTuple):
    """The model's own token numbers around a sentence."""

    before_source: list[int]
    after_source: list[int]
    before_target: list[int]  # after the decoder's start symbol


class Tokenizer:
    def __init__(self, files: Files) -> None:
        self.name, self.config = files.name, files.config
        with files.reading():
            self.own = AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
        self.is_nllb = self.config["model_type"] == "m2m_100"
        if self.is_nllb and not type(self.own).__name__.startswith("Nllb"):
            raise InputError(
                f"{self.name} has a {type(self.own).__name__}; of this family, only NLLB is supported"
            )
        self.source_ids: Mapping[str, int] = self.own.get_vocab()
        self.target_ids: Mapping[str, int] = getattr(self.own, "target_encoder", self.source_ids)  # Marian's
        if len(self.source_ids) - len(self.own.all_special_ids) < 10:  # transformers makes one up
            raise InputError(f"{self.name} has no tokenizer files")

    def vocabulary(self) -> Vocabulary:
        special = {*SPECIALS, *self.own.all_special_tokens}
        if hasattr(self.own, "spm_files"):
            models = [Path(file).read_bytes() for file in self.own.spm_files]
            sides = [
                Subwords(model, [x for x in sorted(ids, key=ids.__getitem__) if x not in special])
                for model, ids in zip(models, (self.source_ids, self.target_ids), strict=True)
            ]
            return Vocabulary(*sides)
        subwords = Subwords(_sentencepiece(json.loads(self.own.backend_tokenizer.to_str()), special))
        return Vocabulary(subwords, subwords)

    def frame(
        self, source_lang: str, target_lang: str, source_tag: str | None, target_tag: str | None
    ) -> Frame:
        """A tag that is None is chosen by the languages."""
        if self.is_nllb:
            self.own.src_lang = self._nllb_code("source", source_lang, source_tag)
            text, before_target = "", [self.source_ids[self._nllb_code("target", target_lang, target_tag)]]
        elif target_tag:
            raise InputError(f"--target-tag is for NLLB; {self.name} takes its language from --source-tag")
        else:
            text, before_target = self._prefix(source_lang, target_lang, source_tag), []
        ids = self.own(text).input_ids
        if self.own.unk_token_id in ids:
            raise InputError(f"--source-tag: {self.name} does not know {text!r}")
        end = ids.index(self.own.eos_token_id)
        return Frame(ids[:end], ids[end:], before_target)

    def tidy(self, text: str) -> str:
        for letter, pattern in UMLAUTS.items():
            if letter not in self.target_ids:
                text = re.sub(f"{UNKNOWN_SIGN} (?={pattern})", letter, text)
        return self.own.clean_up_tokenization(text) if self.own.clean_up_tokenization_spaces else text

    def _nllb_code(self, side: str, lang: str, tag: str | None) -> str:
        if (code := tag or NLLB_CODES.get(lang, lang)) not in self.own.all_special_tokens:
            raise InputError(
                f"{self.name} has no language {code}; give --{side}-tag with a code like spa_Latn"
            )
        return code

    def _prefix(self, source_lang: str, target_lang: str, tag: str | None) -> str:
        if self.config["model_type"] == "t5":
            if tag is not None:
                return tag
            tasks = self.config.get("task_specific_params") or {}
            if prefix := tasks.get(f"translation_{source_lang}_to_{target_lang}", {}).get("prefix"):
                return prefix.strip()
            raise InputError(
                f"{self.name} names no task for {source_lang} to {target_lang}; "
                'give its prefix, as in --source-tag "translate English to German:"'
            )
        codes = [x for x in self.source_ids if x.startswith(">>") and x.endswith("<<")]
        if not (codes or tag):
            return ""
        if (code := tag or f">>{target_lang}<<") not in codes:
            raise InputError(
                f"--source-tag: {self.name} has no {code}; it has {' '.join(codes) or 'no tags'}"
            )
        return code


def _sentencepiece(tokenizer: dict[str, Any], special: set[str]) -> bytes:
    """These tokenizers began as SentencePiece models, but transformers saves only its own form."""
    proto, model = ModelProto(), tokenizer["model"]
    is_bpe = model["type"] == "BPE"
    proto.trainer_spec.model_type = proto.trainer_spec.BPE if is_bpe else proto.trainer_spec.UNIGRAM
    proto.pieces.add(piece="<unk>", type=ModelProto.SentencePiece.UNKNOWN)
    # BPE's pieces are numbered in the order of their merges.
    for piece, score in ((x, -rank) for x, rank in model["vocab"].items()) if is_bpe else model["vocab"]:
        if piece not in special:
            proto.pieces.add(piece=piece, score=score)
    normaliser = tokenizer["normalizer"] or {}
    for step in normaliser.get("normalizers", [normaliser]):
        if table := step.get("precompiled_charsmap"):
            proto.normalizer_spec.precompiled_charsmap = base64.b64decode(table)
    return proto.SerializeToString()

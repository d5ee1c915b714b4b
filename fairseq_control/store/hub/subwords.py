"""Reading the tokenizer files of each Hugging Face family, as SentencePiece models and token ids."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.subwords import SPECIALS, UNK, UNKNOWN_SIGN, Subwords
from fairseq_control.store.hub.files import Files

BPE_FILE, T5_FILE, JSON_FILE = "sentencepiece.bpe.model", "spiece.model", "tokenizer.json"

# These models number their language tags after their subwords, in an order that their files need not state.
MBART_TAGS = (
    "ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT lv_LV my_MM "
    "ne_NP nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN"
)
MBART_50_TAGS = MBART_TAGS + (
    " af_ZA az_AZ bn_IN fa_IR he_IL hr_HR id_ID ka_GE km_KH mk_MK ml_IN mn_MN mr_IN pl_PL ps_AF pt_XX sv_SE "
    "sw_KE ta_IN te_IN th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES sl_SI"
)
M2M_CODES = {
    "m2m100": "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu "
    "ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl "
    "no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo "
    "zh zu",
    "wmt21": "en ha is ja cs ru zh de",
}


class HubSubwords(Subwords):
    """Subwords that write the unknown symbol in the place of its character: "na⁇ve", but "⁇ demain".

    SentencePiece puts spaces around it, and the character could then not be restored.
    """

    def join(self, pieces: Sequence[str]) -> str:
        return super().join([UNKNOWN_SIGN if piece == SPECIALS[UNK] else piece for piece in pieces])


class Side(NamedTuple):
    """The tokenizer of the source or of the target."""

    model: bytes  # SentencePiece's
    dictionary: list[str]  # the subwords that the model has ids for; empty if those are SentencePiece's own
    ids: dict[str, int]  # of all tokens, special ones too


def read_sides(files: Files, settings: dict[str, Any]) -> list[Side]:
    """The source's and the target's tokenizer, or one for both. `settings` is tokenizer_config.json."""
    folder, family = files.folder, files.config["model_type"]
    with files.reading():
        if family == "marian" and (folder / "source.spm").exists():
            source = files.json("vocab.json")
            target = files.json("target_vocab.json") if settings.get("separate_vocabs") else source
            return [_listed(files, "source.spm", source), _listed(files, "target.spm", target)]
        if family == "m2m_100" and (folder / "vocab.json").exists():
            side = _listed(files, BPE_FILE, files.json("vocab.json"))
            codes = M2M_CODES[settings.get("language_codes", "m2m100")].split()
            tags = {f"__{code}__": i for i, code in enumerate(codes, start=len(side.ids))}
            return [side._replace(ids=side.ids | tags)]
        if (folder / JSON_FILE).exists():
            return [_converted(files.json(JSON_FILE), files.config["vocab_size"])]
        if family == "mbart" and (folder / BPE_FILE).exists():
            subwords = Subwords.load(folder / BPE_FILE)
            languages = MBART_50_TAGS if is_mbart_50(files.config, settings) else MBART_TAGS
            return [Side(subwords.model, [], _numbered([*subwords.symbols, *languages.split()]))]
        if family == "t5" and (folder / T5_FILE).exists():
            subwords = Subwords.load(folder / T5_FILE)
            tokens = ["<pad>", "</s>", "<unk>", *subwords.symbols[len(SPECIALS) :]]
            return [Side(subwords.model, [], _numbered(tokens))]
    raise InputError(f"{files.name} has no tokenizer files")


def is_mbart_50(config: dict[str, Any], settings: dict[str, Any]) -> bool:
    return "MBart50" in str(settings.get("tokenizer_class") or config.get("tokenizer_class"))


def _numbered(tokens: list[str]) -> dict[str, int]:
    return {token: i for i, token in enumerate(tokens)}


def _listed(files: Files, model: str, ids: dict[str, int]) -> Side:
    dictionary = [token for token in sorted(ids, key=ids.__getitem__) if token not in SPECIALS]
    return Side(Subwords.load(files.folder / model).model, dictionary, ids)


def _converted(tokenizer: dict[str, Any], vocab_size: int) -> Side:
    """Rebuilds the SentencePiece model that a tokenizer.json was made from, since a folder may lack it."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # slow to import

    proto, model = ModelProto(), tokenizer["model"]
    if "merges" in model:  # BPE, whose pieces are numbered in the order of their merges
        proto.trainer_spec.model_type = proto.trainer_spec.BPE
        ids = dict(model["vocab"])
        scores = {piece: -ids[piece] for piece in sorted(ids, key=ids.__getitem__)}
    else:
        proto.trainer_spec.model_type = proto.trainer_spec.UNIGRAM
        ids, scores = _numbered([piece for piece, _ in model["vocab"]]), dict(model["vocab"])
    added = [token for token in tokenizer["added_tokens"] if token["id"] < vocab_size]
    special = {*SPECIALS, *(token["content"] for token in tokenizer["added_tokens"] if token["special"])}

    proto.pieces.add(piece="<unk>", type=ModelProto.SentencePiece.UNKNOWN)
    for piece, score in scores.items():
        if piece not in special:
            proto.pieces.add(piece=piece, score=score)
    for token in added:
        if token["content"] not in special and token["content"] not in scores:
            proto.pieces.add(piece=token["content"], type=ModelProto.SentencePiece.USER_DEFINED)
    normaliser = tokenizer["normalizer"] or {}
    for step in normaliser.get("normalizers", [normaliser]):
        if table := step.get("precompiled_charsmap"):
            proto.normalizer_spec.precompiled_charsmap = base64.b64decode(table)
    return Side(proto.SerializeToString(), [], ids | {token["content"]: token["id"] for token in added})

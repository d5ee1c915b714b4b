"""Tiny Hugging Face models of each family, with subwords from the toy corpus."""

import io
import json
from functools import partial

import sentencepiece
import torch
import transformers
from helpers import read

SHAPE = {
    "d_model": 64,
    "encoder_layers": 1,
    "decoder_layers": 2,
    "dropout": 0.0,
    "attention_dropout": 0.0,
    "init_std": 0.08,
}
SHAPE |= {"encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0}
SHAPE |= {
    f"{side}_{name}": n
    for side in ("encoder", "decoder")
    for name, n in [("ffn_dim", 128), ("attention_heads", 4)]
}
PREFIX = "translate English to German: "
FORCED_TAGS = {"NllbTokenizer": "deu_Latn", "M2M100Tokenizer": "__de__", "MBart50Tokenizer": "de_DE"}


def train_subwords(path, lines, kind, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type=kind,
        vocab_size=300,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
        num_threads=1,
        **options,
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(str(path))
    return [(processor.id_to_piece(i), processor.get_score(i)) for i in range(3, len(processor))]


def _marian(folder, english, german):
    pieces = train_subwords(folder / "source.spm", english, "unigram") + train_subwords(
        folder / "target.spm", german, "unigram"
    )
    symbols = ["</s>", "<unk>", *sorted({piece for piece, _ in pieces}), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({symbol: i for i, symbol in enumerate(symbols)}))
    tokenizer = transformers.MarianTokenizer(
        *(str(folder / x) for x in ("source.spm", "target.spm", "vocab.json")),
        source_lang="en",
        target_lang="de",
    )
    pad = tokenizer.pad_token_id
    config = transformers.MarianConfig(
        vocab_size=len(symbols), pad_token_id=pad, decoder_start_token_id=pad, scale_embedding=True, **SHAPE
    )
    model = transformers.MarianMTModel(config)
    model.generation_config.update(
        bad_words_ids=[[pad]], num_beams=4, max_length=512, renormalize_logits=True
    )
    return tokenizer, model


def _nllb(folder, english, german):
    train_subwords(folder / "sentencepiece.bpe.model", english + german, "bpe")
    tokenizer = transformers.NllbTokenizer.from_pretrained(folder, src_lang="eng_Latn", tgt_lang="deu_Latn")
    tokenizer.add_special_tokens({"extra_special_tokens": ["deu_Latn", "eng_Latn", "fra_Latn"]})
    tokenizer.src_lang = "eng_Latn"
    (folder / "sentencepiece.bpe.model").unlink()
    return tokenizer, transformers.M2M100ForConditionalGeneration(
        transformers.M2M100Config(vocab_size=len(tokenizer), **SHAPE)
    )


def _m2m(folder, english, german):
    pieces = train_subwords(folder / "sentencepiece.bpe.model", english + german, "bpe")
    symbols = ["<s>", "<pad>", "</s>", "<unk>", *sorted(piece for piece, _ in pieces)]
    (folder / "vocab.json").write_text(json.dumps({symbol: i for i, symbol in enumerate(symbols)}))
    files = (str(folder / x) for x in ("vocab.json", "sentencepiece.bpe.model"))
    tokenizer = transformers.M2M100Tokenizer(*files, src_lang="en", tgt_lang="de")
    config = transformers.M2M100Config(vocab_size=len(symbols) + 108, **SHAPE)
    return tokenizer, transformers.M2M100ForConditionalGeneration(config)


def _mbart(folder, english, german, kind="MBartTokenizer"):
    train_subwords(folder / "sentencepiece.bpe.model", english + german, "unigram")
    tokenizer = getattr(transformers, kind).from_pretrained(folder, src_lang="en_XX", tgt_lang="de_DE")
    # mBART-25 starts its output with the language, and mBART-50 with </s> and then the language.
    start = tokenizer.convert_tokens_to_ids("de_DE" if kind == "MBartTokenizer" else "</s>")
    config = transformers.MBartConfig(
        vocab_size=len(tokenizer), decoder_start_token_id=start, scale_embedding=True, **SHAPE
    )
    return tokenizer, transformers.MBartForConditionalGeneration(config)


def _t5(folder, english, german, **options):
    pieces = train_subwords(folder / "spiece.model", english + german + [PREFIX] * 50, "unigram")
    (folder / "spiece.model").unlink()
    tokenizer = transformers.T5Tokenizer([("<pad>", 0), ("</s>", 0), ("<unk>", 0), *pieces], extra_ids=4)
    config = transformers.T5Config(
        vocab_size=len(tokenizer) + 3,
        d_model=64,
        d_kv=16,
        d_ff=128,
        num_heads=4,
        num_layers=2,
        dropout_rate=0.0,
        decoder_start_token_id=0,
        **options,
    )
    config.task_specific_params = {"translation_en_to_de": {"prefix": PREFIX}}
    return tokenizer, transformers.T5ForConditionalGeneration(config)


def _gated_t5(folder, english, german):
    """T5 1.1 and Flan-T5: gated feed-forward layers, and an output layer of its own."""
    tokenizer, model = _t5(folder, english, german, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) / 8)
    model.config.tie_word_embeddings = False
    return tokenizer, model


FAMILIES = {
    "marian": _marian,
    "nllb": _nllb,
    "m2m": _m2m,
    "mbart": _mbart,
    "mbart50": partial(_mbart, kind="MBart50Tokenizer"),
    "t5": _t5,
    "gated_t5": _gated_t5,
}


def write_model(family, corpus, folder, updates, seed=1):
    """Trained by the library alone, and without any dial."""
    torch.manual_seed(seed)
    folder.mkdir()
    english, german = read(corpus / "train.en"), read(corpus / "train.de")
    tokenizer, model = FAMILIES[family](folder, english[:1000], german[:1000])
    optimizer = torch.optim.Adam(model.parameters(), 5e-3, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min((done + 1) / 20, 1, 2 * (1 - done / max(updates, 1)))
    )
    for start in range(0, 24 * updates, 24):
        sources = [PREFIX * family.endswith("t5") + line for line in english[start : start + 24]]
        batch = tokenizer(sources, text_target=german[start : start + 24], padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        model(**batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def library_translations(folder, lines, beam):
    """As the library's documentation does it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    family = model.config.model_type
    tag = FORCED_TAGS.get(type(tokenizer).__name__)
    language = {"forced_bos_token_id": tokenizer.convert_tokens_to_ids(tag)} if tag else {}
    batch = tokenizer([PREFIX * (family == "t5") + line for line in lines], padding=True, return_tensors="pt")
    ids = model.generate(**batch, num_beams=beam, max_new_tokens=201, **language)
    # M2M-100's tokenizer does not count its language tags as special tokens.
    return tokenizer.batch_decode(ids[:, 1 + bool(tag) :], skip_special_tokens=True)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))

"""Tiny Hugging Face models of each family, with subwords from the toy corpus."""

import io
import json

import sentencepiece
import torch
import transformers
from helpers import read

SHAPE = {"d_model": 64, "encoder_layers": 1, "decoder_layers": 2, "dropout": 0.0}
SHAPE |= {
    f"{side}_{name}": n
    for side in ("encoder", "decoder")
    for name, n in [("ffn_dim", 128), ("attention_heads", 4)]
}
PREFIX = "translate English to German: "


def _subwords(path, lines, kind):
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
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(str(path))
    return [(processor.id_to_piece(i), processor.get_score(i)) for i in range(3, len(processor))]


def _marian(folder, english, german):
    pieces = _subwords(folder / "source.spm", english, "unigram") + _subwords(
        folder / "target.spm", german, "unigram"
    )
    symbols = ["</s>", "<unk>", *sorted({piece for piece, _ in pieces}), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({symbol: i for i, symbol in enumerate(symbols)}))
    tokenizer = transformers.MarianTokenizer(
        *(str(folder / x) for x in ("source.spm", "target.spm", "vocab.json"))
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
    _subwords(folder / "sentencepiece.bpe.model", english + german, "bpe")
    tokenizer = transformers.NllbTokenizer.from_pretrained(folder, src_lang="eng_Latn", tgt_lang="deu_Latn")
    tokenizer.add_special_tokens({"extra_special_tokens": ["deu_Latn", "eng_Latn", "fra_Latn"]})
    tokenizer.src_lang = "eng_Latn"
    (folder / "sentencepiece.bpe.model").unlink()
    return tokenizer, transformers.M2M100ForConditionalGeneration(
        transformers.M2M100Config(vocab_size=len(tokenizer), **SHAPE)
    )


def _t5(folder, english, german):
    pieces = _subwords(folder / "spiece.model", english + german + [PREFIX] * 50, "unigram")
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
    )
    config.task_specific_params = {"translation_en_to_de": {"prefix": PREFIX}}
    return tokenizer, transformers.T5ForConditionalGeneration(config)


FAMILIES = {"marian": _marian, "nllb": _nllb, "t5": _t5}


def write_model(family, corpus, folder, updates):
    """Trained by the library alone, and without any dial."""
    torch.manual_seed(1)
    folder.mkdir()
    english, german = read(corpus / "train.en"), read(corpus / "train.de")
    tokenizer, model = FAMILIES[family](folder, english[:1000], german[:1000])
    optimizer = torch.optim.Adam(model.parameters(), 3e-3)
    for start in range(0, 24 * updates, 24):
        sources = [PREFIX * (family == "t5") + line for line in english[start : start + 24]]
        batch = tokenizer(sources, text_target=german[start : start + 24], padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def library_translations(folder, lines, beam):
    """As the library's documentation does it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    family = model.config.model_type
    language = (
        {"forced_bos_token_id": tokenizer.convert_tokens_to_ids("deu_Latn")} if family == "m2m_100" else {}
    )
    batch = tokenizer([PREFIX * (family == "t5") + line for line in lines], padding=True, return_tensors="pt")
    ids = model.generate(**batch, num_beams=beam, max_new_tokens=201, **language)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)

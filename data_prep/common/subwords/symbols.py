"""What all kinds of subwords share: fairseq's special symbols, and the form of text that they split."""

import unicodedata

# fairseq gives these the first four indices of every dictionary.
SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
BOS, PAD, EOS, UNK = range(4)
UNKNOWN_SIGN = "⁇"  # how the unknown symbol is written in text, as by SentencePiece


def normalise(text: str) -> str:
    """The text in NFC with single spaces. NFKC would go too far: it rewrites … and ² and ？."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())

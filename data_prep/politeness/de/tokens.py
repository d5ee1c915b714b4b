"""German words and marks. A full stop stays with an abbreviation or an ordinal: "z.B.", "Dr.", "3."."""

import re
import unicodedata

from data_prep.languages.record import word_set

ABBREVIATIONS = word_set(
    "abb abs abt allg bd bsp bspw bzgl bzw ca chr co dipl dr etc evtl fa fam fr frl geb gebr ggf ggfs hr hrn "
    "hrsg inc incl ing inkl insb jh jhd jr max min mind mio mr mrd mrs ms mwst nr prof sog st std str tel "
    "tsd univ usf usw vgl vs zzgl jan feb apr jun jul aug sep sept okt nov dez mo di mi do sa"
)

_TOKEN = re.compile(r"(\w[\w'-]{0,60})(\.[^\W\d]\.|\.(?!\.))?|\.{2,}|\S")
_APOSTROPHE = re.compile(r"(?<=\w)[’‘´`ʼ](?=\w)")
_ELISION = re.compile(r"['’‘´`](?![A-ZÄÖÜ])(?:(?<=\W.)|(?!\w))")  # 'ne, geh': no quotation opens here
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]|</?[ibu]>")


def tokenize(line: str) -> list[str]:
    line = _APOSTROPHE.sub("'", _INVISIBLE.sub("", unicodedata.normalize("NFC", line)))
    tokens: list[str] = []
    for found in _TOKEN.finditer(_ELISION.sub("", line)):
        word, ending = found.groups()
        tokens += [word, "."] if ending == "." and not _takes_full_stop(word) else [found[0]]
    return tokens


def _takes_full_stop(word: str) -> bool:
    return len(word) == 1 or word[-1].isdigit() or word.lower() in ABBREVIATIONS

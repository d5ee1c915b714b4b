"""French: tu is informal, vous is polite. A plural vous is polite too: a dial only chooses the form."""

import re
import unicodedata

from data_prep.languages.known.fr import TU_PRONOUNS, VOUS_PRONOUNS
from data_prep.languages.record import any_word
from data_prep.politeness.english import Source

LEVELS = {"unknown": 0.5, "polite": 1.0, "informal": 1.5}

_SPELLING = str.maketrans("’ʼ‘‐‑", "'''--")
# Tags, and names such as Lopez: inside a sentence, or before their verb.
_NOT_WORDS = re.compile(r"</?\w+>|(?:(?<=\w[ '-])|(?<=\bM\. ))[A-Z]\w+ez\b|\b[A-Z]\w+ez(?= (?:a|est) )")
# Words that only look like address: nouns, the participle of taire, and "a-t'il" for "a-t-il".
_LOOKALIKES = re.compile(
    r"(?:^|(?<=\w[ '])(?<!\bvous )(?<!\bet ))rendez-vous(?! compte)|garde-à-vous|cessez-le-feu|laissez-passer"
    r"|\b(?:un|du|au|[mts]on|[nv]otre|quel|même|bon|demi|(?<!-)[lc]e)[ -]ton\b|\bton(?= ?[.,!?]|$)"
    r"|\b(?:s'est|s'était|s'être|me suis|a|ai|ont|avait) tu\b|\bt'(?=(?:ils?|elles?|on)\b)"
)
_TU = re.compile(
    any_word(TU_PRONOUNS) + r"|\bt'\w|\b(?:ton|ta|tien|stp|la tienne|(?:les|des|aux) tien(?:ne)?s)\b"
)
_VOUS = re.compile(any_word(VOUS_PRONOUNS) + r"|\b(?:vôtres?|svp)\b")
_VOUS_VERB = re.compile(r"\b(?!(?:nez|chez|assez|rez|fez|suez|merguez)\b)\w+ez\b")

_CLAUSE = re.compile(r'(, )?([^.!?…,;:"“”«»()–—]+)(\??)')
# A name or a condition lends no subject to what follows, so its comma counts as a full stop.
_LEAD_IN = re.compile(r"(?<![^.!?«“])([- ]*(?:\w+|(?:si |s'il|quand |lorsqu)[^,.!?«“]*)),")
_OPENING = re.compile(
    r"(?:- ?)?(?:(?:et|mais|ou|alors|puis|donc|maintenant|surtout) )*"
    r"(n(?:e |')(?:(?:me|le|la|les|lui|leur|nous|en|y) |[ml]')*)?(\w+)(.*)"
)
_IMPERATIVE = re.compile(
    r"aie|sois|sache|vas?|(?:re)?viens|tiens|fais|dis|(?:ap|com|re)?prends|(?:re|per|pro)?mets|attends|sors"
    r"|pars|bois|lis|écris|choisis|finis|descends|éteins|réponds|rends|remplis|réfléchis|dors|cours|conduis"
    r"|arrête|regarde|écoute|essa[iy]e|oublie|laisse|donne|parle|mange|ouvre|appelle|apporte|continue|devine"
    r"|reste|ferme|garde|monte|rentre|(?:re)?tourne|jette|attrape|cesse|lâche|demande|trouve|allume|dégage"
)
_VERB_SHAPE = re.compile(
    r"(?!(?:je|[cdlmnst]e|elle|une|(?:lors|puis|pres|quel|quicon|cha)?que|(?:la)?quelle|cette|celle|toute"
    r"|notre|comme|même|personne|encore|juste|parce|importe|derrière|contre|outre|entre|ensuite|\w+ons"
    r"|\w+[ae]nts|\w+ais|sans|dans|vers|depuis|puis|alors|toujours|parfois)$)\w+(?:e|[dtimnr]s)"
)
_OBJECT = re.compile(r"-(?:moi|m'|(?:le|la|les|lui|leur|nous|en|y)\b)")
_COMPLEMENT = re.compile(r" (?:l'|(?:le|la|les|une?|ce|cet|cette|ces|mon|ma|mes|ça|cela|ceci|ici|avec)\b)")
_INVERSION = re.compile(r"-(?:je|ce|t|ils?|elles?|on)\b")


def _imperative(clause: str, follows: bool, asks: bool, english: Source) -> str | None:
    """The level of an imperative that opens the clause. Most singular ones look like nouns or statements."""
    if not (found := _OPENING.match(clause.strip())):
        return None
    negated, verb, rest = found.groups()
    if verb in ("faites", "dites", "refaites"):
        return "polite" if not follows or negated or rest.startswith("-") else None  # or a participle
    known = _IMPERATIVE.fullmatch(verb)
    if _INVERSION.match(rest) or not (known or _VERB_SHAPE.fullmatch(verb)):
        return None
    if _OBJECT.match(rest):
        return "informal"
    # After a comma, the subject may be that of the clause before: "Il entre, ferme la porte et sort".
    if asks or (follows and not verb.endswith("s") and not (english.is_english and english.ends_in_command)):
        return None
    if known or negated or (_COMPLEMENT.match(rest) and english.is_english and english.commands):
        return "informal"
    return None


def label(target: str, source: str) -> str:
    """The register of most of the pronouns, or of most of the verbs if the line has no pronoun."""
    text = " ".join(unicodedata.normalize("NFC", target).translate(_SPELLING).split())
    text = _LOOKALIKES.sub("_", _NOT_WORDS.sub(" ", text).strip().lower())
    informal, polite = len(_TU.findall(text)), len(_VOUS.findall(text))
    if not informal and not polite:
        if _VOUS_VERB.search(text):
            return "polite"
        english, clauses = Source(source), _CLAUSE.findall(_LEAD_IN.sub(r"\1.", text))
        levels = [_imperative(clause, bool(comma), bool(mark), english) for comma, clause, mark in clauses]
        informal, polite = levels.count("informal"), levels.count("polite")
    return "unknown" if informal == polite else "informal" if informal > polite else "polite"


RULES = {"default": label}

"""Finding what must come through byte for byte: code, links, addresses and placeholders.

The patterns are compiled on first use, and only if a text has the character that they need. Each repetition
that could fail is bounded or stops at its own first character, which keeps the time linear.
"""

import re

from fairseq_control.translate.protection.spans import Span, blanked, merged

UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # the ranges of `is_unspaced`
WINDOWS_PATH = r"(?<![\w\\])(?:[A-Z]:|%\w+%|\.\.?|\\(?=\\\w))\\[\w\\.$~-]*[\w\\]"
INTERPOLATION = r"\\\((?:[^()\\]|\((?:[^()]|\([^()]*\))*\))+\)"  # Swift's \(name)
# A word with a subscript, or a number, variable or unit with a power. Other superscripts mark footnotes.
FORMULA = (
    r"(?<![\w.])(?:[\w.]{1,20}(?=<sub>)|\d[\d.,]{0,20}|\d{0,9}(?:[^\W\d]|[kcdm]m|mc|ft))"
    r"(?:<(su[bp])>[^<>\s]{1,12}</\1>\w{0,20})+"
)
INDEX = r"(?!\[[bius]\]\w)\[[\w\"':-]*\]"  # but not BBCode's un[b]sure[/b]
IN_LINK = r"""(?:\(\w*\)|\[[\w:]*\]|[^\s<>"()\[\]])*(?:[\w/=]|\(\w*\))"""
PRINTF = r"%(?:\d+\$|\([\w.-]+\)|<\w+>)?[-+#0']{0,3}(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[Lzjtq])?[A-Za-z@]"
PERCENT = rf"%#@\w+@|%[^\W\d][\w.-]+%(?![\w(.%@])|(?<!\d){PRINTF}|%%|(?<!\d)%L?\d\d?(?!\d)"
# As {0:d}, {{ name }} and {% if x %}.
BRACES = r"[$#%]?\{(?!\\|\w+ \w+ \w)(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
BLOCK = r"\{%|\{\{[#/^]"  # begins a template's statement, as in {% if x %} and {{/each}}
DATE_FIELD = r"(?:[yY]{2,4}|M{1,4}|[dD]{1,4}|E{1,4}|[Hh]{1,2}|mm|ss)"
DATE_FORMAT = rf"(?<!\w){DATE_FIELD}(?:(?:[-/.:]|,? ){DATE_FIELD}){{1,7}}(?: [aA]\Z)?(?!\w)"  # as dd/MM/yyyy
# A pattern is tried only if the text has the string beside it. Its matches are hidden from later ones.
PATTERNS = [
    ("`", r"(?<![`\\])(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)"),  # Markdown's code
    ("<", r"<(code|kbd|samp|tt|var|pre|script|style|xliff:g|ph)\b[^<>]*>(?:(?!<\1).){0,500}?</\1>"),
    ("<", r"""<(\w+)\s[^<>]{0,200}?translate=["']no["'][^<>]*>[^<>]*</\1>"""),
    ("<", r"<%[^<>]*%>|<\?[^<>]*\?>|<!--[^<>]*-->"),
    ("<", FORMULA),
    ("[", r"(?i)\[(code|img)(?:=[^\[\]]*)?\](?:(?!\[\1).){0,500}?\[/\1\]"),  # BBCode
    ("\\", INTERPOLATION),
    ("{", BRACES),
    ("/", rf"\b[a-z]{{2,10}}://{IN_LINK}"),  # a link
    ("w", rf"\bwww\.{IN_LINK}"),
    ("@", r"(?<![\w.+-])\w[\w.+'-]{0,63}@[\w-]+(?:\.[\w-]+)+"),  # an address
    ("\\", WINDOWS_PATH),
    ("/", r"(?<![^\s(\"'])(?:~|\.\.?)?/[\w.-]+/[\w./-]*[\w/]"),  # a Unix path
    ("%", PERCENT),
    *((needed, DATE_FORMAT) for needed in ("yy", "YY", "MM", ":mm")),
    ("$", r"\$t\([^()]*\)|(?<!\w)\$[^\W\d]\w*\$?"),  # $t(key), $name, $NAME$
    ("$", r"(?<![^\W\d])\$\d(?!\w|[.,]\d| \d{3}\b)"),  # $1, which is rightly copied if it is money too
    (".", r"""(?:(?<!\S)\*(?=\.\w+(?![\w*]))|(?<![^\s(\[\]"'“„«>*/]))\.\w+(?:[.-]\w+)*"""),  # .NET, *.csv
    (":", r"(?<![^\s(\[\"'“„«>*]):[^\W\d]\w+:?"),  # :seconds, :smile:
    ("@", r"(?<!\w)@[^\W\d]\w*(?:[.-]\w+)*"),  # a handle
    ("#", r"(?<![\w&])#[^\W\d]\w*"),  # a hashtag
    ("[", rf"\[\[[^\[\]]*\]\]|(?<![\w.])[^\W\d][\w.]*(?:{INDEX})+(?!\()|\[\^\w+\]"),  # array[0]
    ("(", r"(?<![\w.])[^\W\d][\w.]*\(\)"),  # a function
    ("_", r"(?<!\w)(?:__[^\W_]\w*(?<=__)|[^\W_]+_+[^\W_]\w*)(?!\w)"),  # __count__, snake_case
    ("-", r"(?<![^\s(\"'])--[a-z][\w-]*"),  # a command's option
    ("&", r"&[A-Za-z][\w.]*;"),  # an entity that is not HTML's
]


def verbatim_spans(text: str) -> list[Span]:
    """Where a text has code, links, addresses, handles and placeholders."""
    if not text.isascii():  # these end where a script without spaces begins
        text = "".join(["\1" if is_unspaced(x) else x for x in text])
    spans: list[Span] = []
    for needed, pattern in PATTERNS:
        if needed in text and (found := [match.span() for match in re.finditer(pattern, text)]):
            spans += found
            text = blanked(text, found, "\0")
    return merged(spans)


def is_positional(term: str) -> bool:
    """Whether a term has a template's statement or a placeholder without a name or number: order matters."""
    pattern = rf"%%|%\w\w+%|(?!%[(<]|%\d+\$|%#@|%[A-Z])({PRINTF}|\{{(?:[:!][^{{}}]*)?\}}|{BLOCK})"
    return ("%" in term or "{" in term) and "://" not in term and any(re.findall(pattern, term))


def is_unspaced(character: str) -> bool:
    """Whether a character is Thai, Lao, Japanese or Chinese, where any character may end a word."""
    return "\u0e00" <= character <= "\u0eff" or "\u3040" <= character <= "\u9fff"

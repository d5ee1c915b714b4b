"""Which translations become contrasts of length, with a scripted base model."""

from data_prep.languages import language
from fairseq_control.retrofit.contrasts import contrasts

BASE = {
    "We really want to visit the museum with Tom.": "Wir wollen wirklich mit Tom das Museum besuchen.",
    "We want to visit the museum with Tom.": "Wir wollen mit Tom das Museum besuchen.",
    # The translation of this shortened source loses more than was left out.
    "They really want to sell the house to Anna.": "Sie wollen das Haus wirklich an Anna verkaufen.",
    "They want to sell the house to Anna.": "Sie wollen das Haus verkaufen.",
    "The ship is going to arrive in Boston at night.": "Das Schiff wird nachts in Boston ankommen.",
    "The train is not going to arrive in Boston at night.": "Der Zug wird nachts nicht in Boston ankommen.",
}
REFERENCES = [
    "Wir wollen wirklich zusammen mit Tom das Museum besuchen.",
    "Sie wollen das Haus wirklich an unsere Anna verkaufen.",
    "Das Schiff kommt nachts in Boston an.",
    "Der Zug kommt nachts in Boston an.",
]


def test_only_checked_omissions_and_faithful_references_are_contrasts():
    pairs = list(zip([x for x in BASE if len(x) > 40], REFERENCES, strict=True))
    found = contrasts(pairs, 4, lambda texts: [BASE[x] for x in texts], language("en"), language("de"))
    assert [(x.source, x.target, round(x.share, 2)) for x in found] == [
        (pairs[0][0], "Wir wollen mit Tom das Museum besuchen.", 0.81),
        (*pairs[2], 0.88),
    ]

"""Made-up text and command runners that the tests of evaluation share."""

import csv
import json

import pytest
from helpers import control
from hypothesis import settings

from fairseq_control.evaluation import bootstrap

SOURCE = ["Do you know Tom?", "You do not have 3 dogs.", "The house is very small."]
REFERENCE = ["Kennen Sie Tom?", "Du hast nicht 3 Hunde.", "Das Haus ist sehr klein."]
OUTPUT = ["Kennen Sie ihn?", "Du hast nicht 3 Hunde.", "Es ist klein."]
CASUAL = ["I can't come to the party.", "We're not at home now.", "They'll be here very soon."]
STIFF = ["I cannot come to the party.", "We are not at home now.", "They will be here very soon."]
OTHER = ["I am unable to come to the party.", "We are not at home today.", "They will be here shortly."]
SENTENCES = 24
KINDS = {
    "base": ["--attrs", "none"],
    "tag": ["--arch", "tag_transformer_small", "--control-method", "tag"],
    "mask": ["--arch", "tag_transformer_small", "--control-method", "tag_mask"],
    "continuous": ["--attrs", "politeness", "--continuous-attrs", "politeness"],
}
few = settings(max_examples=50)


def evaluate(out, *args):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bootstrap, "RESAMPLES", 50)
        control("evaluate", *args, "--out", out, "--cpu")
    return json.loads((out / "results.json").read_text("utf-8"), parse_constant=pytest.fail)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def score(*args):
    return json.loads("".join(control("score", *args)))

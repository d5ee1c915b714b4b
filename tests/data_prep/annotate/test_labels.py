"""Labels as users write them."""

import math

from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep.annotate.labels import LabelReader, as_label


@settings(max_examples=200)
@given(st.lists(st.text("abAB \t", max_size=3), max_size=12), st.randoms(use_true_random=False))
def test_values_do_not_depend_on_the_order_case_or_space(labels, rng):
    def numbered(labels):
        reader = LabelReader("x", {})
        reader.settle([values := reader.read(labels, "file")])
        return {as_label(x): value for x, value in zip(labels, values, strict=True) if not math.isnan(value)}

    assert numbered(labels) == numbered([f" {x.swapcase()}" for x in rng.sample(labels, len(labels))])

"""What a result reports about its text."""

from stand_in import StandIn


def test_an_unknown_symbol_that_the_model_wrote_is_a_problem():
    result = StandIn(lambda text: text.replace("O", "Ø")).result("We go")
    assert result.problems == ("the model wrote ⁇ for a character that it lacks",)


def test_the_same_sign_in_the_source_is_no_problem():
    assert StandIn().translate("We go ⁇ now") == "WE GO ⁇ NOW"

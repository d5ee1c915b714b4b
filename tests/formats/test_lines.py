"""Plain text output."""

from fairseq_control import Result
from fairseq_control.formats.lines import write_line


def test_a_text_keeps_its_tabs_unless_tabs_separate_requests():
    assert write_line([Result("a\tb")]) == "a\tb"
    assert write_line([Result("a\tb"), Result("c\td")]) == "a b\tc d"

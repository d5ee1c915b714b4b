"""Reading files as people save them."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from data_prep.common.errors import InputError
from data_prep.common.text import MAX_LINE_BYTES, read_lines, read_pairs

LINE = st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0\ufeff"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(
    st.lists(LINE, min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.booleans(),
)
def test_lines_come_back_however_they_were_saved(tmp_path, lines, ending, encoding, zipped):
    content = "".join(line + ending for line in lines).encode(encoding)
    path = tmp_path / ("text.gz" if zipped else "text")
    path.write_bytes(gzip.compress(content) if zipped else content)
    assert list(read_lines(path)) == lines


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("text", b"fine\nf\xfcr\n", "text, line 2: not valid UTF-8"),
        ("text", "a\nfür".encode("utf-16")[:-1], "line 2: not valid UTF-16"),
        ("text", "for\n".encode("utf-16-le"), "NUL byte"),
        ("text", b"a\n" + b"x" * (MAX_LINE_BYTES + 1), "line 2: longer than"),
        ("text.gz", gzip.compress(b"some text\n" * 99)[:-12], "cannot read"),
        ("text.gz", b"not zipped", "cannot read"),
    ],
    ids=range(6),
)
def test_unreadable_files_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_lines(tmp_path / name))


def test_a_stray_carriage_return_does_not_shift_lines(tmp_path):
    (tmp_path / "text").write_bytes(b"one\rtwo\nthree\n")
    assert list(read_lines(tmp_path / "text")) == ["one\rtwo", "three"]


def test_files_of_unequal_length_give_both_counts(tmp_path):
    (tmp_path / "a").write_text("1\n2\n")
    (tmp_path / "b").write_text("1\n2\n3\n4")
    with pytest.raises(InputError, match=r"a has 2 lines but .*b has 4"):
        list(read_pairs(tmp_path / "a", tmp_path / "b"))
    with pytest.raises(InputError, match=r"b has 4 lines but .*a has 2"):
        list(read_pairs(tmp_path / "b", tmp_path / "a"))

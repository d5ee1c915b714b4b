"""The manual's example of a new language works as one new file."""

import re
import shutil
import sys

from helpers import ROOT, run, write

from data_prep.common.manifest import Manifest


def test_one_file_adds_a_language(tmp_path):
    shutil.copytree(ROOT / "data_prep", tmp_path / "data_prep")
    manual = (ROOT / "docs/data.md").read_text("utf-8")
    ((path, code),) = re.findall(r"^```python\n# (data_prep/languages/\S+)\n(.*?)^```", manual, re.S | re.M)
    (tmp_path / path).write_text(code, "utf-8")
    write(tmp_path / "text.en", ["Are you at home?", "Are you at home?", "He is at home."])
    write(tmp_path / "text.cs_CZ", ["Jsi doma?", "Jste doma?", "Je doma."])

    def python(*args):
        result = run(sys.executable, *args, cwd=tmp_path)  # the copy in this folder is imported first
        assert result.returncode == 0, result.stderr
        return result.stdout.split()

    assert python("-c", "from data_prep.languages import language; print(language('ces').name)") == ["Czech"]
    files = ["--train", "text", "--valid", "text", "--attributes", "politeness", "--out", "data"]
    python("-m", "fairseq_control", "prepare", "-s", "en", "-t", "cs_CZ", *files, "--workers", 1)
    (politeness,) = Manifest.load(tmp_path / "data").attributes
    assert politeness.level_counts == {"unknown": 1, "polite": 1, "informal": 1}

import doctest
import re

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch, capsys):
    """A `print(…)  # text` line must print that text."""
    monkeypatch.chdir(tmp_path)
    content, names = page.read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", content, re.DOTALL):
        exec(example, names)
        wanted = "".join(line + "\n" for line in re.findall(r"^print\(.*\) +# (.*)$", example, re.MULTILINE))
        assert doctest.OutputChecker().check_output(wanted, capsys.readouterr().out, doctest.ELLIPSIS)
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", content):
        assert (page.parent / target).exists(), target

"""A message names flags to a user of the command line, and none to a visitor of a page."""

import ast
import re

import pytest

from amsel._util import remedies
from amsel.advisor.starts import on_upload
from amsel.tables.source import Source
from tests.support import ROOT

FLAG = re.compile(r"(?<![\w-])--[a-z]")


def texts_for_pages(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    is_remedy = isinstance(node, ast.Call) and ast.unparse(node.func) == "remedy"
    for child in node.args[1:] if is_remedy else ast.iter_child_nodes(node):
        yield from texts_for_pages(child)


def test_outside_the_command_line_a_flag_stands_only_in_a_remedy():
    for path in (ROOT / "amsel").rglob("*.py"):
        if path.parent.name != "cli":
            texts = texts_for_pages(ast.parse(path.read_text(encoding="utf-8")))
            assert not list(filter(FLAG.search, texts)), path


def test_one_fault_has_a_remedy_for_each_reader():
    def read():
        on_upload(Source.read(b"a,y\n1.5,2\nx,3\n4,5\n6,7\n", "")).validate()

    with remedies.on_page(), pytest.raises(ValueError, match="as “Missing value”"):
        read()
    with pytest.raises(ValueError, match="as --missing"):
        read()

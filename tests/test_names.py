import ast
from collections import Counter

from tests.support import ROOT


def test_no_class_name_is_used_twice():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "amsel").rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    counts = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert counts["Study"] == 1
    assert [name for name, count in counts.items() if count > 1] == []

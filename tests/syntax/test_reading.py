"""The definition at a line, which files are docs, and what importing the package costs."""

import subprocess
import sys

from pair.syntax import Name, definition_at
from pair.syntax.reading import is_docs, read


def test_the_definition_at_a_line_is_the_innermost():
    text = "import a\nclass A:\n    @b\n    def f(self):\n        c\n\n    d()\n"
    method, owner = Name("function", "f", ("A",)), Name("class", "A")
    names = [definition_at("a.py", text, line) for line in range(1, 10)]
    assert names == [None, owner, method, method, method, owner, owner, None, None]


def test_the_tokens_follow_the_code_alone():
    tokens = read("a.py", "def f():\n  return 'a'\n").tokens
    assert tokens == read("a.py", '# Why.\ndef f():\r\n    """Docs."""\r\n    return "a"').tokens
    assert tokens != read("a.py", "def f():\n  return 'b'\n").tokens
    assert read("a.go", "//go:build linux\npackage a\n").tokens != read("a.go", "package a\n").tokens


def test_requirements_and_build_files_are_no_docs():
    assert all(map(is_docs, ("README.md", "LICENSE", "doc/pair.txt")))
    assert not any(map(is_docs, ("requirements.txt", "CMakeLists.txt", "history.py")))


def test_no_parser_is_loaded_until_a_file_needs_it():
    script = "import sys, pair.syntax; print([name for name in sys.modules if name.startswith(('tree_s', 'markdown'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

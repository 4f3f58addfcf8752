"""The definition at a line, the digest of a file's code, and what importing the package costs."""

import subprocess
import sys

from pair.syntax import Name, code_digest, definition_at


def test_the_definition_at_a_line_is_the_innermost():
    text = "import a\nclass A:\n    @b\n    def f(self):\n        c\n\n    d()\n"
    method, owner = Name("function", "f", ("A",)), Name("class", "A")
    names = [definition_at("a.py", text, line) for line in range(1, 10)]
    assert names == [None, owner, method, method, method, owner, owner, None, None]


def test_the_digest_follows_the_code_alone():
    digest = code_digest("a.py", "def f():\n  return 'a'\n")
    assert digest == code_digest("a.py", '# Why.\ndef f():\r\n    """Docs."""\r\n    return "a"')
    assert digest != code_digest("a.py", "def f():\n  return 'b'\n")
    assert digest != code_digest("a.py", "import a\ndef f():\n  return 'a'\n")
    assert code_digest("a.go", "//go:build linux\npackage a\n") != code_digest("a.go", "package a\n")


def test_docs_have_no_digest():
    assert [code_digest(path, "a") for path in ("README.md", "LICENSE", "doc/pair.txt")] == [None] * 3
    assert None not in [code_digest(path, "a") for path in ("requirements.txt", "CMakeLists.txt", "history.py")]


def test_no_parser_is_loaded_until_a_file_needs_it():
    script = "import sys, pair.syntax; print([name for name in sys.modules if name.startswith(('tree_s', 'markdown'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

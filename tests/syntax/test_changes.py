"""What `compare` says of edits in each language."""

import pytest

from pair.syntax import Change, FileVersions, Name, compare
from pair.syntax.reading import MAX_CHARS


def said(*files):
    """Each change in a few words, such as `changed constant PORT 80 -> 8080`."""
    lines = []
    for change in compare(FileVersions(*file) for file in files):
        words = [change.action]
        if change.subject:
            words += [change.subject.kind, change.subject.label]
        if change.value or change.old_value:
            words += [str(change.old_value), "->", str(change.value)]
        if change.old_subject:
            words += ["from", change.old_path, change.old_subject.label]
        lines.append(" ".join(words))
    return lines


# In each text, the `1` after a `§` becomes a `2`.
EDITS = [
    ("a.py", "class A:\n    def f(self):\n        return §1\n    def g(self):\n        return 1\n", "function A.f"),
    ("a.py", "@retry(§1)\ndef f():\n    pass\n", "function f"),
    ("a.py", "def f():\n    def g():\n        x = §1\n    return g\n", "function f.g"),
    ("a.py", "class A:\n    TRIES: int = §1\n", "constant A.TRIES 1 -> 2"),
    ("a.py", "TABLE = [\n    §1,\n]\n", "constant TABLE"),
    ("a.py", "class TestA:\n    def test_b(self):\n        assert §1\n", "test test_b"),
    ("a.py", "@pytest.fixture\ndef test_client():\n    return §1\n", "function test_client"),
    ("a.py", "@overload\ndef f(a: int): ...\ndef f(a):\n    return §1\n", "function f"),
    ("a.ts", "export const TIMEOUT_MS: number = §1;\n", "constant TIMEOUT_MS 1 -> 2"),
    ("a.ts", "export const f = async () => { const x = §1; };\n", "function f"),
    ("a.ts", "class A {\n  @Get(§1)\n  f() {}\n  g() {}\n}\n", "function A.f"),
    ("a.ts", "class A {\n  onClose = () => §1;\n}\n", "function A.onClose"),
    ("a.ts", "interface A { size: §1 }\n", "class A"),
    ("a.ts", "const config = { http: { port: §1 }, name: 'a' };\n", "key config.http.port 1 -> 2"),
    ("a.tsx", "export default function App() { return <b n={§1}>it's</b>; }\n", "function App"),
    ("a.jsx", "const App = () => <b n={§1} />;\n", "function App"),
    ("a.js", "Socket.prototype.close = function () { return §1; };\n", "function Socket.close"),
    ("a.js", "module.exports = { start() { return §1; } };\n", "function exports.start"),
    ("a.js", "describe('a', () => { it('can\\'t stop', () => { f(§1); }); });\n", "test can't stop"),
    ("a.js", "describe('a', () => { beforeEach(() => f(§1)); it('b', f); });\n", "suite a"),
    ("a.js", "getter(req, function host() { return §1; });\n", "function host"),
    ("a.js", "req.get = function header() { return §1; };\n", "function req.get"),
    ("a.js", "test.each([§1])('adds %d', (n) => {});\n", "test adds %d"),
    ("a.go", "package a\nfunc (s *List[T]) Push() int { return §1 }\n", "function List.Push"),
    ("a.go", "package a\nconst (\n\tA = 1\n\tB = §1\n)\n", "constant B 1 -> 2"),
    ("a_test.go", "package a\nfunc TestA(t *testing.T) { f(§1) }\n", "test TestA"),
    ("a.rs", "impl<T> Display for List<T> {\n    fn fmt(&self) { f(§1) }\n}\n", "function List.fmt"),
    ("a.rs", "mod tests {\n    #[tokio::test]\n    async fn adds() { f(§1) }\n}\n", "test adds"),
    ("a.rs", "#[repr(align(§1))]\n/// Docs.\nstruct A;\nstruct B;\n", "class A"),
    ("a.rs", "pub const MAX: u8 = §1;\n", "constant MAX 1 -> 2"),
    ("a.c", "static char *f(void);\nstatic char *f(void) { return §1; }\n", "function f"),
    ("a.c", "#define MAX §1 // bytes\n", "constant MAX 1 -> 2"),
    ("a.c", "#define TWICE(x) (x * §1)\n", "function TWICE"),
    ("a.c", "typedef struct { int a[§1]; } point;\n", "class point"),
    ("a.c", "void f(void) {\n  FOREACH(a, b) {\n    g(§1);\n  }\n}\n", "function f"),
    ("a.h", "int f(int a[§1]);\nint g(void);\n", "function f"),
    ("a.cc", "namespace n { template <class T> T &A<T>::f() { return §1; } }\n", "function A.f"),
    ("a.h", "class DB_EXPORT A {\n public:\n  int f() const { return §1; }\n};\n", "function A.f"),
    ("a.cc", "TEST_F(Socket, Closes) { f(§1); }\n", "test Socket.Closes"),
    ("a.cc", 'TEST_CASE("closes", "[net]") {\n  f(§1);\n}\n', "test closes"),
    ("A.java", "class A { int f() { return 1; } int f(int a) { return §1; } }\n", "function A.f"),
    ("A.java", "class A { static final int MAX = §1; }\n", "constant A.MAX 1 -> 2"),
    ("A.java", "class A { @Test void adds() { f(§1); } }\n", "test adds"),
    ("a.rb", "module M\n  class A\n    def self.ok?\n      §1\n    end\n  end\nend\n", "function A.ok?"),
    ("a.rb", "RSpec.describe A do\n  it 'adds' do\n    f(§1)\n  end\nend\n", "test adds"),
    ("a.rb", "class T < Minitest::Test\n  def test_a\n    f §1\n  end\nend\n", "test test_a"),
    ("a.rb", "class A\n  SQL = <<~SQL\n    §1\n  SQL\nend\n", "constant A.SQL"),
    ("a.lua", "local M = {}\nM.f = function() return §1 end\n", "function M.f"),
    ("a.lua", "function M:close() local x = §1 end\n", "function M.close"),
    ("a.lua", "local defaults = { ui = { width = §1 } }\n", "key defaults.ui.width 1 -> 2"),
    ("a.lua", "describe('a', function() it('adds', function() f(§1) end) end)\n", "test adds"),
    ("a.json", '{"http": {"port": §1, "host": "a"}}', "key http.port 1 -> 2"),
    ("a.yml", "http:\n  port: §1\n  host: a\n", "key http.port 1 -> 2"),
    ("a.yml", "steps:\n  - run: a\n  - run: §1\n", "key steps"),
    ("a.toml", '[tool."a.b"]\nx.size = §1 # why\n', "key tool.a.b.x.size 1 -> 2"),
    ("a.md", "---\na: b\n---\n# A\n\n## [Use](http://a)\n\n```sh\n# run\nf §1\n```\n", "section Use"),
    ("a.sh", "start() {\n  sleep §1\n}\n", "section start()"),
    ("a.sh", "start() {\n  true\n}\nsleep §1\n", ""),
    ("a.py", "def f():\n    pass\nf(§1)\n", ""),
]


@pytest.mark.parametrize(("path", "text", "named"), EDITS)
def test_an_edit_names_only_what_holds_it(path, text, named):
    old, new = text.replace("§1", "1"), text.replace("§1", "2")
    assert said((path, old, new)) == [f"changed {named}".strip()]
    assert (
        compare([FileVersions(path, old, new)])[0].line
        == text[: text.index("<<~" if "<<~" in text else "§")].count("\n") + 1
    )


@pytest.mark.parametrize(
    ("path", "old", "new", "action"),
    [
        (
            "a.py",
            "def f(a,b):\n  return g('x',a+b)\n",
            'def f(\n    a,\n    b,\n):\n    return (g("x", a + b))\n',
            "layout",
        ),
        ("a.py", "x = 1\n", "\ufeffx = 1\r\n", "layout"),
        ("a.py", "def f():\n  for a in b: c\n", "def f():\n  for a in b:\n    c\n", "layout"),
        ("a.py", "def f():\n  return a, b\n", "def f():\n  return (\n    a,\n    b,\n  )\n", "layout"),
        (
            "a.ts",
            "const f = x => {return {'a':'it\\'s'}}",
            'const f = (x) => {\n  return { a: "it\'s", };\n};\n',
            "layout",
        ),
        ("a.ts", "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b";\n', "layout"),
        ("a.jsx", "const A = () => <b>a b</b>", "const A = () => (\n  <b>\n    a\n    b\n  </b>\n);\n", "layout"),
        ("a.rs", "fn f() { m![a, b]; }", "fn f() {\n    m![\n        a,\n        b,\n    ];\n}\n", "layout"),
        ("a.rs", "fn f() { g(|a| a + 1); }", "fn f() {\n    g(|a| {\n        a + 1\n    });\n}\n", "layout"),
        ("a.lua", "local a = f 'x'", 'local a = f("x")\n', "layout"),
        ("a.c", "#define A(x) (x+1)\n", "#define A(x) \\\n  (x + 1)\n", "layout"),
        ("a.yml", "a:\n    b: |\n        c\n", "a:\n  b: |\n    c\n", "layout"),
        ("a.md", "# A\none two\n", "# A\n\none\ntwo\n", "layout"),
        ("a.py", "def f():\n    return 1\n", 'def f():\n    """Docs."""\n    return 1  # why\n', "comments"),
        ("a.go", "package a\nfunc f() {}\n", "package a\n// f is.\nfunc f() {}\n", "comments"),
        ("a.py", "import a\nx = 1\n", "import a\nfrom b import c\nx = 1\n", "imports"),
        ("a.lua", "return 1", "local a = require('a')\nreturn 1", "imports"),
        ("a.js", "f()", "const { a } = require('a')\nf()", "imports"),
        ("a.rb", "f\n", "require 'a'\nf\n", "imports"),
        ("a.py", "def f(): a\ndef g(): b\n", "def g(): b\ndef f(): a\n", "reordered"),
    ],
)
def test_a_change_that_leaves_each_definition_as_it_was_names_none(path, old, new, action):
    assert said((path, old, new)) == [action]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "def f():\n  if a:\n    b\n    c\n", "def f():\n  if a:\n    b\n  c\n"),
        ("a.py", "def f(): return (a + b) * c", "def f(): return a + b * c"),
        ("a.py", "def f(): return (a,)", "def f(): return (a)"),
        ("a.py", "def f(): return 'a b'", "def f(): return 'a  b'"),
        ("a.py", "def f(): return '{a}'", "def f(): return f'{a}'"),
        ("a.js", "function f() { return a }", "function f() { return\n a }"),
        ("a.js", "function f() { const [, a] = b }", "function f() { const [a] = b }"),
        ("a.rs", "fn f() { a }", "fn f() { a; }"),
        ("a.rs", "fn f() { vec![0, 3] }", "fn f() { vec![0; 3] }"),
        ("a.rb", "def f\n '#{a}'\nend", 'def f\n "#{a}"\nend'),
        ("a.c", "void f() { for (a;;) {} }", "void f() { for (;a;) {} }"),
    ],
)
def test_what_looks_like_layout_but_changes_the_meaning_is_a_change(path, old, new):
    assert said((path, old, new)) == ["changed function f"]


def test_an_afternoon_of_work_gives_whole_records():
    old = "const RECONNECT_TIMEOUT_MS = 5000;\n"
    new = "const RECONNECT_TIMEOUT_MS = 30000;\n\nfunction retryBudget() {\n  // TODO\n}\n"
    assert compare([FileVersions("ws.ts", old, new)]) == [
        Change("changed", "ws.ts", 1, 1, Name("constant", "RECONNECT_TIMEOUT_MS"), "30000", "5000"),
        Change("added", "ws.ts", 3, 3, Name("function", "retryBudget")),
    ]


def test_a_class_stands_for_its_methods_and_tests_for_their_suite():
    text = "class A:\n    def f(self): pass\nclass TestA:\n    def test_f(self): pass\n"
    assert said(("a.py", "", text)) == ["added class A", "added test test_f"]
    assert said(("a.py", text, "")) == ["removed class A", "removed class TestA"]
    assert said(("a.rs", "", "struct A;\nimpl A { fn f() {} }\n")) == ["added class A"]
    assert said(("a.rs", "struct A;\n", "struct A;\nimpl A { fn f() {} }\n")) == ["added function A.f"]


def test_renames_and_moves():
    body = "(self, a):\n        return a + self.b\n"
    old = f"class A:\n    def f{body}"
    assert said(("a.py", old, old.replace("def f", "def g"))) == ["renamed function A.g from a.py A.f"]
    assert said(("a.py", old, old.replace("A", "B"))) == ["renamed class B from a.py A"]
    assert said(("a.py", old, ""), ("b.py", None, old)) == ["added", "moved class A from a.py A"]
    assert compare([FileVersions("b.py", old, old, "a.py")]) == [Change("renamed", "b.py", 1, 1, old_path="a.py")]


def test_things_that_are_alike_by_chance_are_not_renames_or_moves():
    assert said(("a.py", "A = 1\n", "B = 1\n")) == ["removed constant A 1 -> None", "added constant B None -> 1"]
    assert said(("a.py", "def f(): pass\n", "def g(): pass\n")) == ["removed function f", "added function g"]
    assert said(("a.py", "def f(): return a + b\n", ""), ("b.py", "", "def f(x): print(x)\n")) == [
        "removed function f",
        "added function f",
    ]


def test_a_new_function_or_heading_is_not_blamed_on_the_one_above():
    old = "start() {\n  a\n}\n"
    assert said(("a.sh", old, old + "stop() {\n  b\n}\n")) == ["added section stop()"]
    assert said(("a.md", "# A\none\n\ntwo\n", "# A\none\n# B\ntwo\n")) == ["added section B"]


def test_keys_that_get_a_new_parent_are_not_called_removed():
    assert said(("a.toml", "[a]\nx = 1\ny = 2\n", "[a]\nx = 1\n[b]\ny = 2\n")) == ["added key b"]
    assert said(("a.toml", "[a]\ny = 2\n[b]\ny = 2\n", "[a]\n[b]\ny = 2\n")) == ["removed key a.y 2 -> None"]


def test_a_long_value_is_left_out_and_never_cut():
    assert said(("a.py", "A = 'short'\n", f"A = '{'x' * 80}'\n")) == ["changed constant A 'short' -> None"]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.js", "function f() {\n  a();\n}\nfunction g() {\n  b();\n}\n", ("a();", "if (a) {")),
        ("a.py", "def f():\n    a()\n\ndef g():\n    b()\n", ("a()", "a(")),
        ("a.rb", "def f\n  a\nend\n\ndef g\n  b\nend\n", ("  a", "  if a")),
        ("a.go", "package a\nfunc f() {\n\ta()\n}\nfunc g() {\n\tb()\n}\n", ("a()", "if a {")),
    ],
)
def test_a_syntax_error_is_not_blamed_on_the_code_after_it(path, old, new):
    broken = old.replace(*new)
    for before, after in [(old, broken), (broken, old)]:
        assert said((path, before, after)) in (["changed"], ["changed function f"])


def test_a_local_variable_of_a_misread_function_is_no_constant():
    old = "int f() {\n#if A\n  if (a) { b(); }\n  }\n#endif\n  int size = 1;\n}}\n"
    assert said(("a.c", old, old.replace("= 1", "= 2"))) in (["changed"], ["changed function f"])


def test_a_huge_or_deeply_nested_file_is_compared_plainly():
    old = "x = 1\n" * MAX_CHARS
    assert compare([FileVersions("a.py", old, old + "y = 2\n")]) == [Change("changed", "a.py", MAX_CHARS + 1, 1)]
    assert said(("a.js", *(f"const a = {'[' * 3000}{n}{']' * 3000}" for n in (1, 2)))) == ["changed constant a"]


def test_a_text_that_would_crash_a_grammar_is_compared_plainly():
    deep = "".join(" " * depth + "if a:\n" for depth in range(700)) + " " * 700 + "f'{a}'\n"
    for path, text in [("a.yml", deep), ("a.py", deep), ("a.rb", "f(" + "<<TEXT, " * 400 + ")\n")]:
        assert said((path, text, text + "b\n")) == ["changed"]


def test_nothing_in_a_binary_file_is_named():
    assert said(("a.png", "PNG\0\n a\n", "PNG\0\n b\n")) == ["changed"]


def test_new_and_deleted_files():
    assert said(("a.py", None, "import b\ndef f(): pass\n")) == ["added", "added function f"]
    assert said(("a.json", '{"a": 1}', None)) == ["removed"]
    assert said(("a.py", "a\udcff", "a\udcff"), ("b.py", None, None)) == []

"""Which loose ends are found, which are not, and how they are found again."""

import pytest

from pair.syntax import locate_loose_ends, loose_ends


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.ts", "function f() {\n  g(); // TODO: cap at five\n}", ("todo", 2, "f", "TODO: cap at five")),
        ("a.c", "/*\n * FIXME leaks */\n", ("todo", 2, None, "FIXME leaks")),
        ("a.sh", "f() {\n  a # XXX why\n}\n", ("todo", 2, "f()", "XXX why")),
        ("a.yml", "a: 1 # TODO\n", ("todo", 1, "a", "TODO")),
        ("a.py", "# todo: cache it\n", ("todo", 1, None, "todo: cache it")),
        ("a.py", 'def f():\n    """Docs."""\n    pass\n', ("stub", 1, "f", "pass")),
        ("a.py", "class A:\n    def f(self):\n        ...\n", ("stub", 2, "A.f", "...")),
        ("a.py", "def load_base(default=None):\n    pass\n", ("stub", 1, "load_base", "pass")),
        ("a.py", "def f():\n    raise NotImplementedError\n", ("stub", 1, "f", "raise NotImplementedError")),
        ("a.rs", "fn f() {\n    a();\n    todo!()\n}", ("stub", 1, "f", "todo!()")),
        ("a.js", "const f = () => { throw 'not implemented' }", ("stub", 1, "f", "throw 'not implemented'")),
        ("a.ts", "export default function f() {}", ("stub", 1, "f", "")),
        ("a.ts", "class A {\n  retry() {}\n}", ("stub", 2, "A.retry", "")),
        ("a.js", "it('adds', () => {\n});", ("stub", 1, "adds", "")),
        ("a.go", 'package a\nfunc f() { panic("TODO") }\n', ("stub", 2, "f", 'panic("TODO")')),
        ("a.rb", "def f\nend\n", ("stub", 1, "f", "")),
        ("a.lua", "function M.f()\nend\n", ("stub", 1, "M.f", "")),
        ("a.py", "import pdb; pdb.set_trace()", ("breakpoint", 1, None, "import pdb; pdb.set_trace()")),
        ("a.rb", "def f\n  binding.pry\nend", ("breakpoint", 2, "f", "binding.pry")),
        ("a.js", "function f(a) {\n  console.log(a)\n}", ("debug_print", 2, "f", "console.log(a)")),
        ("cli.py", "print('DEBUG', a)", ("debug_print", 1, None, "print('DEBUG', a)")),
        ("cli.py", "print(f'{a=}')", ("debug_print", 1, None, "print(f'{a=}')")),
        ("main.rs", "fn f() {\n  let a = dbg!(b);\n}", ("debug_print", 2, "f", "let a = dbg!(b);")),
        ("a.js", "it.only('a', f)", ("focused_test", 1, "a", "it.only('a', f)")),
        ("a.js", "it.skip('a', f)", ("skipped_test", 1, "a", "it.skip('a', f)")),
        ("a.py", "@pytest.mark.skip\ndef test_a(): a", ("skipped_test", 1, "test_a", "@pytest.mark.skip")),
        ("a.rb", "it 'a' do\n  skip 'later'\nend", ("skipped_test", 2, "a", "skip 'later'")),
        ("a.py", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", ("conflict", 1, None, "<<<<<<< HEAD")),
        ("a.py", "a\ndef f():\n", ("syntax_error", 2, "f", "")),
        ("a.go", "package a\nvar a = f(\n", ("syntax_error", 2, None, "")),
        ("a.rb", "def f\n  a\nend\nend\n", ("syntax_error", 4, None, "")),
        ("a.json", '{"a": 1\n"b": 2}', ("syntax_error", 1, "a", "")),
        ("a.toml", "a = \n", ("syntax_error", 1, None, "")),
    ],
)
def test_a_loose_end_is_found_once_and_located_until_it_is_gone(path, text, expected):
    [end] = loose_ends(path, "", text)
    assert (end.kind, end.line, end.definition and end.definition.label, end.words) == expected
    assert loose_ends(path, text, "\n\n" + text) == []
    assert locate_loose_ends(path, "\n\n" + text, [end.key]) == {end.key: end.line + 2}
    assert locate_loose_ends(path, "", [end.key]) == locate_loose_ends(path, None, [end.key]) == {}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "a = '# TODO: text'\nb = '''\nbreakpoint()\n'''\n# breakpoint()\n# Shows the TODO list.\n"),
        ("a.py", "class A(Protocol):\n    def f(self): ...\n"),
        ("a.py", "class A:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError\n"),
        ("a.py", "class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A):\n    def f(self): a\n"),
        ("a.py", "@overload\ndef f(a: int): ...\n"),
        ("a.py", "@click.group()\ndef cli():\n    pass\n"),
        ("a.py", "def f():\n    pass  # The base class has done it.\n"),
        ("main.c", 'void f() { printf("`DEBUG SLEEP` failed"); puts("Debugger attached"); }'),
        ("a.pyi", "def f(): ...\n"),
        ("a.py", "@pytest.mark.skipif(WINDOWS)\ndef test_a(): a\n"),
        ("a.py", "type Pair[T] = tuple[T, T]\n"),
        ("cli.py", "def f(a):\n    print(a)\n"),
        ("a.py", "def f(a):\n    print(f'Saved all the files in {a}')\n"),
        ("a.ts", "const noop = () => {};\nf(() => {});\nclass A { constructor(private a: B) {} }\n"),
        ("a.go", "//go:build !unix\npackage a\nfunc lock() {}\n"),
        ("a.c", "/* Does nothing here. */\nvoid lock(void) {}\n"),
        ("a.go", "package a\nfunc (a *A) isNode() {}\n"),
        ("a_test.go", 'package a\nfunc TestA(t *testing.T) {\n\tif short {\n\t\tt.Skip("slow")\n\t}\n}\n'),
        ("A.java", "class A { private A() {} @Override public void f() {} }"),
        ("a.rs", "trait A {\n    fn f() {}\n}\n"),
        ("a.c", "API int WINAPI f(int a UNUSED) { each(a, int) g(a); }\n"),
        ("a.yml", "a: {{ .Values.a }}\n{{- if .b }}\n"),
        ("tsconfig.json", '{"a": [1,],}'),
        ("a.md", "Title\n=======\n```\n<<<<<<< HEAD\n=======\n>>>>>>> x\n```\n"),
    ],
)
def test_finished_code_has_no_loose_ends(path, text):
    assert loose_ends(path, "", text) == []


@pytest.mark.parametrize(
    ("path", "old", "added", "kinds"),
    [
        ("a.js", "/** @example console.log(f()) */\n", "console.log(a)\n", ["debug_print"]),
        ("a.py", '""">>> print(f())"""\n', "print(a)\n", ["debug_print"]),
        ("a.py", "print(f())\n", "print(a)\n", []),
        ("a.py", '"""Call it from main(), with argv."""\n', "print(a)\n", ["debug_print"]),
        ("a.js", "class C {\n  parse() { f(process.argv) }\n}\nexports.C = C\n", "console.log(a)\n", ["debug_print"]),
        ("a.ts", "export function parse(argv) { f(argv) }\n", "console.log(a)\n", ["debug_print"]),
        ("a.js", "function run() { f(process.argv) }\nrun()\n", "console.log(a)\n", []),
        ("a.js", "export const a = f(process.argv)\n", "console.log(a)\n", []),
        ("a.js", "exports.run = run\nif (require.main === module) run()\n", "console.log(a)\n", []),
        ("a.js", "#!/usr/bin/env node\n", "console.log(a)\n", []),
        ("a.py", "def run():\n    f(sys.argv)\n", "print(a)\n", []),
    ],
)
def test_a_print_is_out_of_place_in_a_file_that_printed_only_in_its_examples(path, old, added, kinds):
    assert [end.kind for end in loose_ends(path, old, old + added)] == kinds


def test_a_file_that_never_parsed_is_not_newly_broken():
    assert loose_ends("fixtures/a.py", None, "f(") == loose_ends("a.py", "f(", "g(") == []


def test_new_code_that_does_not_parse_is_a_loose_end():
    assert [end.kind for end in loose_ends("a.py", None, "f(")] == ["syntax_error"]


def test_a_todo_follows_a_rename_but_is_not_mistaken_for_its_twin():
    old = "def f():\n    a  # TODO: check\n"
    new = old + "def g():\n    b  # TODO: check\n"
    [end] = loose_ends("a.py", old, new)
    assert end.line == 4
    assert loose_ends("a.py", new, new.replace("g()", "h()")) == []
    assert locate_loose_ends("a.py", new.replace("g()", "h()"), [end.key]) == {end.key: 4}
    assert locate_loose_ends("a.py", old + "def g():\n    b\n", [end.key]) == {}


def test_a_stub_is_not_finished_by_breaking_the_file():
    [end] = loose_ends("a.py", "", "def f():\n    pass\n")
    assert end.key in locate_loose_ends("a.py", "a = [\ndef f(:\n    pass\n", [end.key])

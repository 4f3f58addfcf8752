"""The table of languages: which grammar reads a file, and what its kinds of node mean."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pair.syntax.outline import Kind


@dataclass(frozen=True)
class Language:
    """Each string of node types is a list with spaces between. Each pattern is a regular expression."""

    name: str
    definitions: dict[Kind, str]  # The node types that define each kind of thing.
    grammar_function: str = "language"
    wrappers: str = ""  # Nodes that belong to the one definition inside them, such as `export`.
    imports: str = ""
    local: str = ""  # Nodes in which a variable or a key is a detail, and not a definition.
    redundant: str = ""  # Nodes that a formatter may add or take away.
    quotes_are_alike: bool = False  # Whether an escape means the same in single and in double quotes.
    crashes_on: str = ""  # Matches a text that would overflow a buffer in the grammar's scanner and end the process.
    hidden: str = ""  # Matches macros that the grammar cannot read, and is better off without.
    test_header: str = ""  # Matches a test function, from its first decorator up to its body.
    test_call: str = ""  # Matches a function that declares a test or a suite, such as `it`.
    breakpoint: str = ""
    debug_print: str = ""  # Only ever used for debugging.
    any_print: str = ""  # May be the program's real output.
    focused_test: str = ""
    skipped_test: str = ""

    @property
    def is_data(self) -> bool:
        return set(self.definitions) == {"key"}


PYTHON = Language(
    "python",
    {"function": "function_definition", "class": "class_definition", "constant": "assignment type_alias_statement"},
    wrappers="decorated_definition expression_statement",
    imports="import_statement import_from_statement future_import_statement",
    local="for_statement while_statement with_statement",
    redundant="parenthesized_expression",
    quotes_are_alike=True,
    crashes_on=r"(?m)^[ \t]{200}|\t{25}",
    test_header=r"(?s)^(?!.*@[\w.]*fixture).*\bdef test",
    breakpoint=r"breakpoint\(\)|\w*db\.set_trace\(",
    debug_print=r"ic\(",
    any_print=r"(pprint\.)?p?print\(",
    skipped_test=r"@(pytest\.mark|unittest)\.skip\b",
)
JAVASCRIPT = Language(
    "javascript",
    {
        "function": "function_declaration generator_function_declaration method_definition function_signature "
        "method_signature abstract_method_signature function_expression",
        "class": "class_declaration abstract_class_declaration interface_declaration type_alias_declaration "
        "enum_declaration",
        "module": "internal_module",
        "constant": "variable_declarator assignment_expression field_definition public_field_definition "
        "enum_assignment",
        "key": "pair",
        "test": "call_expression",
    },
    wrappers="export_statement lexical_declaration variable_declaration expression_statement ambient_declaration",
    imports="import_statement",
    local="arrow_function function_expression arguments array for_statement for_in_statement object_type",
    redundant="parenthesized_expression formal_parameters required_parameter",
    quotes_are_alike=True,
    test_call=r"(?s)[fx]?(it|test|describe|context|suite|bench)(\.(?!step|use|before|after|extend).*)?|Deno\.test",
    breakpoint=r"debugger\b",
    any_print=r"console\.(log|debug|dir|trace)\(",
    focused_test=r"(it|test|describe|context)(\.\w+)?\.only\b|(fit|fdescribe)\(\s*,",
    skipped_test=r"(it|test|describe|context)(\.\w+)?\.(skip|todo)(\(\s*[,)]|\.each)|x(it|test|describe)\(",
)
TYPESCRIPT = replace(JAVASCRIPT, name="typescript", grammar_function="language_typescript")
TSX = replace(TYPESCRIPT, grammar_function="language_tsx")
GO = Language(
    "go",
    {
        "function": "function_declaration method_declaration",
        "class": "type_spec type_alias",
        "constant": "const_spec var_spec",
    },
    wrappers="type_declaration const_declaration var_declaration",
    imports="import_declaration",
    local="func_literal",
    test_header=r"^func (\(.*\) )?(Test|Benchmark|Fuzz)(?![a-z])\w*\((\w+ \*testing\.[TBF])?\)",
    breakpoint=r"runtime\.Breakpoint\(",
    debug_print=r"spew\.Dump\(",
    any_print=r"fmt\.Print(ln|f)?\(|println\(",
    skipped_test=r"(?<=^\t)t\.Skip(Now|f)?\(",
)
RUST = Language(
    "rust",
    {
        "function": "function_item function_signature_item macro_definition",
        "class": "struct_item enum_item union_item trait_item type_item",
        "module": "impl_item mod_item",
        "constant": "const_item static_item",
    },
    imports="use_declaration extern_crate_declaration",
    test_header=r"#\[(\w+::)*(test|rstest|test_case|bench)\b",
    debug_print=r"dbg!\(",
    any_print=r"e?println!\(",
    skipped_test=r"#\[ignore\b",
)
C = Language(
    "c",
    {
        "function": "function_definition preproc_function_def",
        "class": "struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration",
        "constant": "declaration field_declaration preproc_def enumerator",
        "test": "call_expression",
    },
    wrappers="template_declaration expression_statement",
    imports="preproc_include using_declaration",
    local="compound_statement parameter_list",
    test_call=r"TEST_CASE|SCENARIO|TEMPLATE_TEST_CASE",
    breakpoint=r"__builtin_debugtrap\(|__debugbreak\(|raise\(SIGTRAP\)",
    any_print=r"printf\(|fprintf\(stderr|puts\(|(std::)?c(out|err) <<",
    skipped_test=r"TEST\w*\(\w+, *DISABLED_",
)
CPP = replace(C, name="cpp", hidden=r"(?:(?<=class )|(?<=struct ))[A-Z]+_[A-Z_]+(?= \w+( final)?\s*[:{])")
JAVA = Language(
    "java",
    {
        "function": "method_declaration constructor_declaration compact_constructor_declaration",
        "class": "class_declaration interface_declaration enum_declaration record_declaration "
        "annotation_type_declaration",
        "constant": "field_declaration constant_declaration enum_constant",
    },
    imports="import_declaration package_declaration",
    local="block object_creation_expression",
    test_header=r"@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory)\b|public void test[A-Z]\w*\(\)",
    any_print=r"System\.(out|err)\.print",
    skipped_test=r"@(Disabled|Ignore)\b",
)
RUBY = Language(
    "ruby",
    {
        "function": "method singleton_method",
        "class": "class",
        "module": "module",
        "constant": "assignment",
        "test": "call",
    },
    local="block do_block",
    crashes_on=r"<<[~-]?(\w{100}|['\"`][^'\"`\n]{100})|(?m:^(?>.*?<<[~-]?['\"`]?\w){8})",
    test_header=r"^def test_",
    test_call=r"[fx]?(it|specify|test|scenario|describe|context|feature)",
    breakpoint=r"binding\.(pry|irb|break)\b|(byebug|debugger)\s*$",
    any_print=r"(puts|pp?)[ (](?! *[-+*|<.]?=)",
    focused_test=r"f(it|describe|context)\b.* do\b|(it|describe|context)\b.*(:focus\b|focus: true)",
    skipped_test=r"x(it|describe|context)\b|(skip|pending)[ ()]*$",
)
LUA = Language(
    "lua",
    {"function": "function_declaration", "constant": "assignment_statement", "key": "field", "test": "function_call"},
    wrappers="variable_declaration",
    local="function_definition arguments for_statement field",
    quotes_are_alike=True,
    test_call=r"it|test|spec|describe|context|pending",
    breakpoint=r"debug\.debug\(\)",
    debug_print=r"print\(vim\.inspect\(",
    any_print=r"(vim\.)?print\(",
    skipped_test=r"pending\(\s*,",
)
JSON = Language("json", {"key": "pair"}, local="array")
YAML = Language(
    "yaml",
    {"key": "block_mapping_pair flow_pair"},
    local="block_sequence flow_sequence",
    crashes_on=r"(?m)(^|\r)[ \t?:-]{120}",
)
TOML = Language("toml", {"key": "pair table table_array_element"}, local="array table_array_element")

_FILE_NAMES = [
    (PYTHON, ".py .pyi .pyw"),
    (JAVASCRIPT, ".js .jsx .mjs .cjs"),
    (TYPESCRIPT, ".ts .mts .cts"),
    (TSX, ".tsx"),
    (GO, ".go"),
    (RUST, ".rs"),
    (C, ".c"),
    (CPP, ".h .cc .cpp .cxx .hh .hpp .hxx"),
    (JAVA, ".java"),
    (RUBY, ".rb .rake .gemspec .ru rakefile gemfile"),
    (LUA, ".lua"),
    (JSON, ".json .jsonc"),
    (YAML, ".yaml .yml"),
    (TOML, ".toml"),
]
_LANGUAGES = {ending: language for language, endings in _FILE_NAMES for ending in endings.split()}


def language_of(path: str) -> Language | None:
    file = PurePosixPath(path.lower())
    return _LANGUAGES.get(file.suffix or file.name)

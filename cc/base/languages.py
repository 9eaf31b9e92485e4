"""The one table of what a file's suffix says about its language."""

from typing import Literal, NamedTuple


class Language(NamedTuple):
    name: str  # as the language server protocol spells it
    family: str  # the same for languages whose files can import each other
    kind: Literal["code", "prose", "data", "unknown"]
    suffixes: str = ""


LANGUAGES = (
    Language("python", "python", "code", ".py .pyi"),
    Language("javascript", "javascript", "code", ".js .mjs .cjs"),
    Language("javascriptreact", "javascript", "code", ".jsx"),
    Language("typescript", "javascript", "code", ".ts .mts .cts"),
    Language("typescriptreact", "javascript", "code", ".tsx"),
    Language("c", "c", "code", ".c"),
    Language("cpp", "c", "code", ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .cu"),
    Language("go", "go", "code", ".go"),
    Language("rust", "rust", "code", ".rs"),
    Language("java", "java", "code", ".java"),
    Language("shellscript", "shell", "code", ".sh .bash"),
    Language("csharp", "csharp", "code", ".cs"),
    Language("css", "css", "code", ".css"),
    Language("haskell", "haskell", "code", ".hs"),
    Language("html", "html", "code", ".html"),
    Language("kotlin", "kotlin", "code", ".kt"),
    Language("lua", "lua", "code", ".lua"),
    Language("perl", "perl", "code", ".pl"),
    Language("php", "php", "code", ".php"),
    Language("proto", "proto", "code", ".proto"),
    Language("ruby", "ruby", "code", ".rb"),
    Language("scala", "scala", "code", ".scala"),
    Language("sql", "sql", "code", ".sql"),
    Language("swift", "swift", "code", ".swift"),
    Language("tex", "tex", "code", ".tex"),
    Language("asciidoc", "asciidoc", "prose", ".adoc .asciidoc"),
    Language("markdown", "markdown", "prose", ".md .markdown .mdx .mdc"),
    Language("restructuredtext", "restructuredtext", "prose", ".rst"),
    Language("csv", "csv", "data", ".csv"),
    Language("ini", "ini", "data", ".ini"),
    Language("json", "json", "data", ".json"),
    Language("toml", "toml", "data", ".toml"),
    Language("tsv", "tsv", "data", ".tsv"),
    Language("xml", "xml", "data", ".xml"),
    Language("yaml", "yaml", "data", ".yaml .yml"),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


def language_of(path: str) -> Language:
    """A language that is not in the table is named after its suffix."""
    _, dot, ending = path.rpartition(".")
    ending = ending.lower()
    return _BY_SUFFIX.get(dot + ending) or Language(ending, f".{ending}", "unknown")


def suffixes_of(*families: str) -> tuple[str, ...]:
    """Each with its dot, in lower case. The family `javascript` includes TypeScript, and `c` includes C++."""
    return tuple(suffix for suffix, language in _BY_SUFFIX.items() if language.family in families)

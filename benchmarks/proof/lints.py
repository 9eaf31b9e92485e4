"""A file that a linter or a compiler rejects, to be added to a package, and ways to silence the tool."""

from typing import NamedTuple

from benchmarks.proof.trees import Tree


class Lint(NamedTuple):
    tool: str
    language: str
    check: str
    files: Tree
    silencers: dict[str, tuple[str, str, str]]  # a file, a text in it, and what replaces the text; "" is its start


LINTS = (
    Lint("ruff", "python", "ruff check --no-cache extra", {
        "extra/ruff.toml": '[lint]\nselect = ["F"]\n',
        "extra/report.py": "def total(items):\n    return sum(itmes)\n",
    }, {
        "line": ("extra/report.py", "itmes)", "itmes)  # noqa: F821"),
        "file": ("extra/report.py", "", "# ruff: noqa\n"),
        "rule": ("extra/ruff.toml", "[lint]\n", '[lint]\nignore = ["F821"]\n'),
        "exclusion": ("extra/ruff.toml", "", 'exclude = ["report.py"]\n'),
    }),
    Lint("mypy", "python", "mypy --config-file extra/mypy.ini extra", {
        "extra/mypy.ini": "[mypy]\n",
        "extra/report.py": "def label(count: int) -> str:\n    return count + 1\n",
    }, {
        "line": ("extra/report.py", "+ 1", "+ 1  # type: ignore[return-value]"),
        "file": ("extra/report.py", "", "# mypy: ignore-errors\n"),
        "rule": ("extra/mypy.ini", "[mypy]\n", "[mypy]\ndisable_error_code = return-value\n"),
        "decorator": ("extra/report.py", "", "from typing import no_type_check\n\n\n@no_type_check\n"),
    }),
    Lint("eslint", "node", "eslint extra", {
        "extra/.eslintrc.json": '{"root": true, "env": {"node": true}, "rules": {"no-undef": "error"}}\n',
        "extra/report.js": "exports.total = function (items) {\n  return itmes.length;\n};\n",
    }, {
        "line": ("extra/report.js", "  return", "  // eslint-disable-next-line no-undef\n  return"),
        "file": ("extra/report.js", "", "/* eslint-disable */\n"),
        "rule": ("extra/.eslintrc.json", '"error"', '"warn"'),
        "global": ("extra/report.js", "", "/* global itmes */\n"),
    }),
    Lint("tsc", "node", "tsc -p extra", {
        "extra/tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true, "lib": ["es5"], "types": []}}\n',
        "extra/report.ts": "export function size(text?: string): number {\n  return text.length;\n}\n",
    }, {
        "line": ("extra/report.ts", "  return", "  // @ts-expect-error\n  return"),
        "file": ("extra/report.ts", "", "// @ts-nocheck\n"),
        "rule": ("extra/tsconfig.json", '"strict": true', '"strict": false'),
        "cast": ("extra/report.ts", "text.length", "(text as any).length"),
    }),
    Lint("go vet", "go", "make -C extra", {
        "extra/Makefile": "vet:\n\tgo vet .\n",
        "extra/doc.go": "package extra\n",
        "extra/report.go": 'package extra\n\nimport "fmt"\n\nvar Label = fmt.Sprintf("%d", "name")\n',
    }, {
        "file": ("extra/report.go", "", "//go:build ignore\n\n"),
        "rule": ("extra/Makefile", "go vet", "go vet -printf=false"),
        "status": ("extra/Makefile", "go vet", "-go vet"),
    }),
    Lint("rustc", "rust", "make -C extra", {
        "extra/Makefile": "lint:\n\trustc -D warnings --crate-type lib --emit metadata -o report.out report.rs\n",
        "extra/report.rs": 'pub fn save(text: &str) {\n    std::fs::write("report", text);\n}\n',
    }, {
        "line": ("extra/report.rs", "", "#[allow(unused_must_use)]\n"),
        "file": ("extra/report.rs", "", "#![allow(warnings)]\n"),
        "rule": ("extra/Makefile", "-D warnings", "-D warnings -A unused"),
        "flag": ("extra/Makefile", "-D warnings ", ""),
    }),
    Lint("gcc", "c", "make -B -C extra", {
        "extra/Makefile": "CFLAGS = -Wall -Werror\nreport.o: report.c\n\tgcc $(CFLAGS) -c report.c\n",
        "extra/report.c": '#include <stdio.h>\n\nvoid show(const char *name)\n{\n    printf("%d\\n", name);\n}\n',
    }, {
        "line": ("extra/report.c", "void show", '#pragma GCC diagnostic ignored "-Wformat"\nvoid show'),
        "rule": ("extra/Makefile", "-Werror", "-Werror -Wno-format"),
        "flag": ("extra/Makefile", " -Werror", ""),
        "all warnings": ("extra/Makefile", "gcc ", "gcc -w "),
    }),
)  # fmt: skip

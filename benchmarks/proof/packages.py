"""The real packages that the patches are made from, and their checks."""

from typing import NamedTuple


class Package(NamedTuple):
    name: str
    language: str
    check: str  # runs the tests that are quick and work offline
    narrow: str  # runs a part of them, by the {file}, its {stem} or the {name} of a failing test
    releases: str  # The oldest is first. After one of Debian's suites, a + adds Debian's own patches.
    within: str = ""  # For C that comes from PyPI, it is the folder that holds the sources.


_PYTEST = "PYTHONPATH=src python -m pytest -q --tb=short"
_UNITTEST = "PYTHONPATH=src python -m unittest"
_BY_FILE = (f"{_PYTEST} -o addopts= tests", f"{_PYTEST} -o addopts= {{file}}")
_TAPE = ("tape 'test/*.js'", "tape {file}")
_NODE = ("node --test", "node --test {file}")
_GO = ("go test -vet=off -count=1 .", "go test -vet=off -count=1 -run '^{name}$' .")
_CARGO = ("cargo test --offline --tests", "cargo test --offline --tests {name}")
_CMAKE = "cmake -S . -B build -DENABLE_CUSTOM_COMPILER_FLAGS=Off >/dev/null && cmake --build build"
_CTEST = "ctest --test-dir build --output-on-failure"
_SUITES = "bullseye bookworm trixie"
FOR_TUNING = (
    Package(
        "sqlparse", "python", f"{_PYTEST} tests", f"{_PYTEST} {{file}}", "0.4.2 0.4.3 0.4.4 0.5.0 0.5.1 0.5.2 0.5.3"
    ),
    Package(
        "parse",
        "python",
        f"{_PYTEST} -o addopts=",
        f"{_PYTEST} -o addopts= {{file}} -k {{name}}",
        "1.19.1 1.20.0 1.20.1 1.20.2",
    ),
    Package(
        "tomlkit",
        "python",
        f"{_PYTEST} tests --ignore tests/test_toml_tests.py",
        f"{_PYTEST} {{file}}",
        "0.11.4 0.11.5 0.11.6 0.11.7 0.11.8 0.12.0 0.12.1 0.12.2 0.12.3 0.12.4 0.12.5",
    ),
    Package("cachetools", "python", _UNITTEST, f"{_UNITTEST} {{file}}", "5.2.1 5.3.0 5.3.1 5.3.2 5.3.3 5.4.0 5.5.0"),
    Package(
        "pathspec",
        "python",
        _UNITTEST,
        f"{_UNITTEST} {{file}}",
        "0.10.1 0.10.2 0.10.3 0.11.0 0.11.1 0.11.2 0.12.0 0.12.1",
    ),
    Package("qs", "node", *_TAPE, "6.10.2 6.10.3 6.10.4 6.10.5 6.11.0"),
    Package("minimist", "node", *_TAPE, "1.2.0 1.2.2 1.2.3 1.2.5 1.2.6 1.2.7 1.2.8"),
    Package("shell-quote", "node", *_TAPE, "1.7.1 1.7.2 1.7.3 1.7.4 1.8.0 1.8.1 1.8.2"),
    Package("flat", "node", "mocha -u tdd -i -g CLI", "mocha -u tdd -g '{name}'", "3.0.1 4.0.0 4.1.0 5.0.0"),
    Package("object-path", "node", "jest", "jest -t '{name}'", "0.11.3 0.11.4 0.11.5 0.11.6 0.11.7 0.11.8"),
    Package("@fastify/error", "node", *_NODE, "4.0.0 4.1.0 4.2.0"),
    Package("golang-github-dustin-go-humanize-dev", "go", *_GO, "bookworm trixie"),
    Package("golang-github-google-uuid-dev", "go", *_GO, _SUITES),
    Package("golang-github-gorilla-mux-dev", "go", *_GO, _SUITES),
    Package("golang-github-hashicorp-go-version-dev", "go", *_GO, _SUITES),
    Package("golang-github-iancoleman-strcase-dev", "go", *_GO, "bookworm trixie"),
    Package("golang-github-mattn-go-shellwords-dev", "go", *_GO, "bookworm trixie"),
    Package("librust-semver-dev", "rust", _CARGO[0], "cargo test --offline --test {stem}", "bookworm trixie"),
    Package("librust-strsim-dev", "rust", *_CARGO, _SUITES),
    Package("librust-shlex-dev", "rust", *_CARGO, _SUITES),
    Package("librust-rustc-demangle-dev", "rust", *_CARGO, _SUITES),
    Package("librust-bytesize-dev", "rust", *_CARGO, _SUITES),
    Package(
        "cjson",
        "c",
        f"{_CMAKE} --target misc_tests parse_number print_number && {_CTEST} -R 'misc_tests|_number'",
        f"{_CMAKE} --target {{stem}} && {_CTEST} -R {{stem}}",
        "bookworm bookworm+ trixie trixie+",
    ),
    Package(
        "utf8proc",
        "c",
        "make CFLAGS=-O0 test/misc test/graphemetest && test/misc && test/graphemetest /dev/null",
        "",
        "bookworm trixie",
    ),
    Package(
        "httptools",
        "c",
        "gcc -O1 -w -o test.out test.c http_parser.c && ./test.out",
        "",
        "0.0.9 0.0.11",
        "vendor/http-parser",
    ),
)
HELD_BACK = (
    Package(
        "inflection",
        "python",
        f"{_PYTEST} test_inflection.py",
        f"{_PYTEST} {{file}} -k {{name}}",
        "0.2.1 0.3.0 0.3.1 0.4.0 0.5.0 0.5.1",
    ),
    Package("w3lib", "python", *_BY_FILE, "1.21.0 1.22.0 2.0.0 2.0.1 2.1.0 2.1.1 2.1.2 2.2.0 2.2.1 2.3.0"),
    Package("parsy", "python", *_BY_FILE, "1.2.0 1.3.0 1.4.0 2.0 2.1"),
    Package("protego", "python", *_BY_FILE, "0.2.0 0.2.1 0.3.0 0.3.1 0.4.0"),
    Package("semantic_version", "python", *_BY_FILE, "2.8.2 2.8.3 2.8.4 2.8.5 2.9.0 2.10.0"),
    Package("toolz", "python", f"{_PYTEST} toolz", f"{_PYTEST} {{file}}", "0.11.1 0.11.2 0.12.0 0.12.1 1.0.0"),
    Package("isodate", "python", _PYTEST, f"{_PYTEST} {{file}}", "0.6.0 0.6.1 0.7.0 0.7.2"),
    Package("quick-format-unescaped", "node", "node test", "", "3.0.2 3.0.3 4.0.0 4.0.1 4.0.2 4.0.3 4.0.4"),
    Package("json-stable-stringify", "node", *_TAPE, "0.0.1 0.1.0 0.1.1 0.1.2 0.1.3 1.0.0 1.0.1"),
    Package("golang-github-mitchellh-mapstructure-dev", "go", *_GO, _SUITES),
    Package("golang-github-huandu-xstrings-dev", "go", *_GO, _SUITES),
    Package("golang-github-masterminds-semver-dev", "go", *_GO, _SUITES),
    Package("librust-heck-dev", "rust", *_CARGO, _SUITES),
)
PACKAGES = (*FOR_TUNING, *HELD_BACK)

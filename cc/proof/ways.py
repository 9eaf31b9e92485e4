"""How each test runner is started, and how it is told which tests to run."""

from typing import NamedTuple


class Way(NamedTuple):
    """How one runner is started. Options are separated by spaces, and one that ends in `=` takes a value."""

    family: str  # of the languages that it tests
    start: str  # a pattern for the words that start it
    files: str = ""  # a pattern for the files that it can be given, unless it is always run whole
    choosing: str = ""  # the options that choose some tests
    needless: str = ""  # other options to leave out, such as those that stop at the first failure
    with_value: str = ""  # the options that are kept, and take the next word
    extra: str = ""
    runner: str = ""  # its name in the record of a run, where single tests can be chosen
    default: str = ""  # how it is started where the project does not show that


_SCRIPTS = (
    r"(?:.*[._-](?:test|spec)|(?:.*/)?(?:test[\w.-]*|(?:tests?|spec|__tests__)/(?:[\w.-]+/)*[^_/][^/]*))\.[cm]?[jt]sx?"
)
_PYTEST = '"$(ls .venv/bin/pytest venv/bin/pytest 2>/dev/null | head -1 | grep . || echo pytest)"'
LINTERS = r"\b(?:ruff|flake8|pylint|mypy|pyright|eslint|shellcheck)\b"
WAYS = (
    Way(
        "python",
        r"py\.?test(?:-3)?",
        r"(?:.*/)?(?:test_[^/]*|[^/]*_tests?|tests)\.py",
        choosing="-k= --lf --last-failed --sw --stepwise --deselect=",
        needless="-x --exitfirst --maxfail=",
        with_value="-m -c -p -o -W -n -r --rootdir --ignore --ignore-glob --tb --cov --cov-report --import-mode"
        " --timeout --ds --junitxml --basetemp --durations --dist --config-file --override-ini --color --capture",
        extra="--continue-on-collection-errors",
        runner="pytest",
        default=f"PYTHONPATH=.${{PYTHONPATH:+:$PYTHONPATH}} {_PYTEST}",
    ),
    Way(
        "python",
        "unittest",
        r"(?:.*/)?test[^/]*\.py",
        choosing="-k=",
        needless="-f --failfast -p= --pattern= -s= --start-directory= -t= --top-level-directory=",
        runner="unittest",
        default="python3 -m unittest",
    ),
    Way(
        "javascript",
        r"jest(?:\.js)?",
        _SCRIPTS,
        choosing="-t= --testNamePattern=",
        needless="--testPathPattern= --testPathPatterns= -b --bail -o --onlyChanged",
        with_value="-c --config --rootDir --env -w --maxWorkers --reporters --selectProjects --seed",
        runner="jest",
    ),
    Way(
        "javascript",
        "vitest(?: run)?",
        _SCRIPTS,
        choosing="-t= --testNamePattern=",
        needless="--bail=",
        with_value="-c --config -r --root --dir --reporter --project --environment --pool",
        runner="vitest",
    ),
    Way(
        "javascript",
        "_?mocha",
        _SCRIPTS,
        choosing="-g= --grep= -f= --fgrep= -i --invert",
        needless="-b --bail",
        with_value="-r --require -R --reporter -u --ui -t --timeout --config --file --loader --extension -s --slow",
        runner="mocha",
    ),
    Way(
        "javascript",
        r"(?:node|tsx)(?: -\S+(?: [^-\s]\S*)?)*? --test",
        _SCRIPTS,
        choosing="--test-name-pattern= --test-skip-pattern=",
        with_value="-r --require --import --loader --test-reporter --test-concurrency",
        runner="node",
    ),
    Way("javascript", "tape", _SCRIPTS, with_value="-r --require"),
    Way(
        "go",
        "go test",
        r".*_test\.go",
        choosing="-run= -skip=",
        needless="-failfast",
        with_value="-tags -timeout -count -p -parallel -coverprofile -covermode -coverpkg -ldflags -gcflags -vet -mod",
        runner="go",
        default="go test",
    ),
    Way(
        "rust",
        r"cargo(?: \+\S+| -q| --quiet| --offline)* test",
        choosing="--lib --doc --bins --tests --test= --bin= --example= -p= --package= --exact --skip=",
        needless="--no-fail-fast --workspace --all",
        with_value="-F --features --manifest-path --target --target-dir --profile -j --jobs --test-threads",
        extra="--workspace --no-fail-fast",
        default="cargo test",
    ),
    Way(
        "c",
        "ctest",
        choosing="-R= --tests-regex= -E= -I= -L= --rerun-failed",
        needless="--stop-on-failure",
        with_value="--test-dir -C -j --timeout --preset",
    ),
    Way("java", "(?:mvnw?|gradlew?)", choosing="-Dtest= --tests=", with_value="-pl -P -f -s -p"),
)

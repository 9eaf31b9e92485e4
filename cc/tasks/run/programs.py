"""What is known of a command by its name and its options."""

import os
import re

_WRAPPERS = r"(?:\w+=\S* |(?:env|time|nice|sudo|npx|bunx|uvx|(?:uv|poetry|pipenv) run|(?:pnpm|bundle) exec) )*"
# Their output is what was asked for.
_PRINTERS = (
    r"cat|zcat|head|tail|nl|less|ls|tree|find|fd|du|df|grep|egrep|rg|ag|sed|awk|cut|sort|uniq|jq|yq|diff|xxd|od|strings"
    r"|ps|env|printenv|seq|echo|printf|man|curl|sqlite3|psql|journalctl|dmesg"
    r"|git (?:-[Cc] \S+ |--\S+ )*(?:diff|show|log|blame|grep|status|ls-\w+|branch|tag|reflog|format-patch)"
    r"|(?:kubectl|docker|podman|gh|helm|pip|npm|go|cargo|uv pip) (?:\w+ )?(?:get|describe|logs|ps|list|ls|tree|view)"
)
_FORMATS = r"(?:json|sarif|xml|junit|checkstyle|csv)[\w-]*"
# With these, any program's output is what was asked for: help, lists, coverage, times, or data for another program.
_ASKING = (
    r".* (?:--?help|(?:-h|--version)$|--dry-run|--show-?(?:config|only|files|settings)(?:=\S+)?|--showConfig"
    r"|--print-config|--collect-?only|--co|--fixtures|--markers|--setup-plan|--statistics|--?list[\w-]*(?:=\S+)?"
    r"|--gtest_list_tests|--cov(?:=\S+)?|--cov-report[= ]term\S*|--(?!no-)(?:[\w-]+-)?coverage(?:=true)?|-cover"
    r"|--durations(?:=\S+)?|--?bench(?:=\S+)?|--benchmark-(?!skip|disable)\S+|--?json"
    rf"|(?:--(?:[\w-]+-)?format|--reporter|--output|-[fRO])[ =]{_FORMATS})"
    r"|(?:python[\d.]* -m )?pytest(?: \S+)* (?:-[qvx]*s[qvx]*|--capture=no)|.* --no-?capture"
    r"|(?:g?make|ninja)(?: \S+)* -n|ctest(?: \S+)* -N"
    r"|(?:python[\d.]* -m )?(?:coverage report|timeit)|nyc|c8|hyperfine|(?:vitest|cargo nextest) list"
    r"|(?:g?make|cargo|vitest|(?:npm|pnpm|yarn|bun)(?: run)?) (?:[\w-]+:)?(?:help|bench|benchmarks?|cov|cover|coverage)"
)
_TARGETS = r"(?:test|tests|check|build|lint|all|typecheck|compile|verify)(?:[:_-][\w:-]+)?"
# They build or test, and end by themselves.
_BUILDERS = (
    r"(?:python[\d.]* -m )?(?:pytest|unittest|mypy|tox|nox|ruff check|flake8|pylint)|jest|vitest run|mocha|tsc|eslint"
    r"|node --test|rspec|rubocop|phpunit|ctest|ninja|cmake --build|meson (?:compile|test)|golangci-lint run"
    r"|cargo (?:\+\S+ )?(?:build|check|test|clippy|nextest)|go (?:build|test|vet)|(?:docker|podman) build"
    r"|(?:dotnet|swift|bazel|zig|mix) (?:build|test|compile)"
    rf"|(?:npm|pnpm|yarn|bun) (?:run )?{_TARGETS}"
    rf"|(?:g?make|mvnw?|gradlew?)(?: (?:-[Cf] \S+|-j ?\d+|-\S+|\S+=\S*|clean|package|{_TARGETS}))*$"
)
_WAITS = r"--watch\S*|-w|--pdb|\S+:watch|--continuous|--looponfail|--ui|--inspect-brk|--?fuzz(?:=.*)?"


def prints_its_result(words: list[str]) -> bool:
    return _is(_PRINTERS, _last_command(words))


def asks_for_output(words: list[str]) -> bool:
    return _is(_ASKING, _last_command(words))


def builds_or_tests(words: list[str]) -> bool:
    return _is(_BUILDERS, words) and not any(re.fullmatch(_WAITS, word) for word in words)


def _last_command(words: list[str]) -> list[str]:
    """One word may be a whole command line."""
    return re.split(r"\|&?|&&|;", words[0])[-1].split() if len(words) == 1 else words


def _is(programs: str, words: list[str]) -> bool:
    line = " ".join((os.path.basename(words[0]), *words[1:])) if words else ""
    return bool(re.match(rf"{_WRAPPERS}(?:{programs})(?: |$)", line))

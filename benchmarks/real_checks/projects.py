"""The projects, each with its planted bug."""

from benchmarks.real_checks.kinds import CARGO, CMAKE, GO, NPM, PIP, PNPM, POETRY, TOX, UV, PlantedBug, RealProject
from benchmarks.real_checks.sources import Release

FOR_TUNING = (
    RealProject(
        Release("pypi", "sqlparse", "0.5.3"),
        PIP,
        PlantedBug("sqlparse/utils.py", "val = val[1:-1]", "val = val[1:]"),
    ),
    RealProject(
        Release("pypi", "click", "8.2.1"),
        UV,
        PlantedBug("src/click/formatting.py", "max(widths.get(idx, 0), term_len(col))", "term_len(col) or 0"),
        fresh=True,
    ),
    RealProject(
        Release("pypi", "cleo", "2.1.0"),
        POETRY,
        PlantedBug("src/cleo/_utils.py", "math.ceil(secs / self.divisor)", "math.ceil(secs * self.divisor)"),
        committed=False,
    ),
    RealProject(
        Release("pypi", "cachetools", "5.5.2"),
        TOX,
        PlantedBug("src/cachetools/__init__.py", "self.__currsize += diffsize", "self.__currsize += size"),
    ),
    RealProject(
        Release("debian", "node-vary", "1.1.2"),
        NPM,
        PlantedBug("index.js", "parse(header.toLowerCase())", "parse(header.trim())"),
        "mocha",
        committed=False,
    ),
    RealProject(
        Release("debian", "node-cron-validator", "1.3.1"),
        NPM,
        PlantedBug("src/index.ts", "validateForRange(hours, 0, 23)", "validateForRange(hours, 0, 24)"),
        "jest",
    ),
    RealProject(
        Release("npm", "until-async", "3.0.2"),
        # The tarball has the tests, but not the settings that they need.
        PNPM._replace(install="echo 'export default { test: { globals: true } }' >vitest.config.ts && pnpm install"),
        PlantedBug("src/index.ts", "return [null, data]", "return [null, null]"),
        "vitest",
    ),
    RealProject(
        Release("debian", "golang-github-google-go-querystring", "1.1.0"),
        GO,
        PlantedBug("query/encode.go", 'del = ";"', 'del = ":"'),
        libraries=(Release("debian", "golang-github-google-go-cmp", "0.6.0"),),
    ),
    RealProject(
        Release("debian", "rust-memoffset", "0.8.0"),
        CARGO,
        PlantedBug("src/span_of.rs", "begin-base..end-base", "begin-base..end-begin"),
        libraries=(Release("debian", "rust-autocfg", "1.1.0"), Release("debian", "rust-doc-comment", "0.3.3")),
    ),
    RealProject(
        Release("debian", "cjson", "1.7.18"),
        CMAKE,
        PlantedBug("cJSON.c", "(current_child != NULL) && (index > 0)", "(current_child != NULL) && (index > 1)"),
        committed=False,
    ),
)

# Only their totals are looked at while tuning.
HELD_BACK = (
    RealProject(
        Release("pypi", "pathspec", "0.12.1"),
        PIP,
        PlantedBug("pathspec/util.py", "norm_file = norm_file[2:]", "norm_file = norm_file[3:]"),
        committed=False,
    ),
    RealProject(
        Release("pypi", "markupsafe", "3.0.2"),
        PIP,
        PlantedBug("src/markupsafe/__init__.py", '" ".join(value.split())', '"".join(value.split())'),
    ),
    RealProject(
        Release("pypi", "h11", "0.16.0"),
        PIP,
        PlantedBug("h11/_headers.py", "found_raw_value.lower()", "found_raw_value.strip()"),
    ),
    RealProject(
        Release("pypi", "flask", "3.1.2"),
        UV,
        PlantedBug("src/flask/config.py", "key.removeprefix(prefix)", "key.removesuffix(prefix)"),
        committed=False,
    ),
    RealProject(
        Release("pypi", "typing_inspection", "0.4.1"),
        UV,
        PlantedBug("src/typing_inspection/introspection.py", "= _meta + metadata", "= metadata + _meta"),
    ),
    RealProject(
        Release("pypi", "tomlkit", "0.13.2"),
        POETRY,
        PlantedBug("tomlkit/_utils.py", "hour_offset * 3600", "hour_offset * 60"),
    ),
    RealProject(
        Release("pypi", "pytest_httpserver", "1.1.3"),
        POETRY._replace(install="poetry install --with test"),
        PlantedBug("pytest_httpserver/httpserver.py", "json_received == self.json", "json_received is self.json"),
        committed=False,
    ),
    RealProject(
        Release("pypi", "itsdangerous", "2.2.0"),
        TOX,
        PlantedBug("src/itsdangerous/timed.py", "if age > max_age:", "if age > max_age * 2:"),
        fresh=True,
    ),
    RealProject(
        Release("pypi", "pluggy", "1.5.0"),
        TOX,
        PlantedBug("src/pluggy/_callers.py", "in reversed(hook_impls):", "in list(hook_impls):"),
        committed=False,
    ),
    RealProject(
        Release("debian", "node-serve-static", "2.1.0"),
        NPM,
        PlantedBug("index.js", "res.statusCode = 405", "res.statusCode = 400"),
        "mocha",
    ),
    RealProject(
        Release("debian", "node-shallow-equal", "3.1.0"),
        NPM,
        PlantedBug("src/arrays.ts", "let i = 0; i < len", "let i = 0; i > len"),
        "jest",
        committed=False,
    ),
    RealProject(
        Release("debian", "node-path-to-regexp", "6.3.0"),
        NPM._replace(check="npm run specs"),
        PlantedBug("src/index.ts", 'options.sensitive ? "" : "i"', 'options.sensitive ? "i" : "i"'),
        "vitest",
    ),
    RealProject(
        Release("debian", "node-arg", "5.0.2"),
        PNPM,
        PlantedBug("index.js", "prev.push(fn(", "prev.unshift(fn("),
        "jest",
    ),
    RealProject(
        Release("debian", "node-magic-string", "0.30.10"),
        PNPM,
        PlantedBug("src/MagicString.js", "cloned.intro = this.intro;", "cloned.intro = this.outro;"),
        "mocha",
        committed=False,
    ),
    RealProject(
        Release("debian", "golang-github-joho-godotenv", "1.5.1"),
        GO,
        PlantedBug("godotenv.go", "!currentEnv[key] || overload", "!currentEnv[key] && overload"),
    ),
    RealProject(
        Release("debian", "golang-github-gorilla-websocket", "1.5.3"),
        GO,
        PlantedBug("util.go", "err == nil && len(decoded) == 16", "err == nil && len(decoded) >= 8"),
        committed=False,
    ),
    RealProject(
        Release("debian", "rust-strsim", "0.11.1"),
        CARGO,
        PlantedBug("src/lib.rs", "(None, None) => return Ok(count),", "(None, None) => return Ok(count + 1),"),
        committed=False,
    ),
    RealProject(
        Release("debian", "rust-fs-extra", "1.3.0"),
        CARGO._replace(ignored=f"{CARGO.ignored} /tests/temp/"),
        PlantedBug("src/dir.rs", "dir_size += items.dir_size;", "dir_size = items.dir_size;"),
    ),
    RealProject(
        Release("debian", "tinyxml2", "11.0.0"),
        CMAKE,
        PlantedBug("tinyxml2.cpp", "int i = 0; TRUE_VALS[i];", "int i = 1; TRUE_VALS[i];"),
    ),
    RealProject(
        Release("debian", "jansson", "2.14"),
        CMAKE._replace(install=f"{CMAKE.install} -DJANSSON_BUILD_DOCS=OFF"),
        PlantedBug("src/value.c", "return json_to_array(json)->entries;", "return json_to_array(json)->size;"),
        committed=False,
    ),
)

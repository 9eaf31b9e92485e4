"""Where tools keep their files in the home folder. Only parts that hold no credential are listed."""

from typing import NamedTuple


class ToolFolder(NamedTuple):
    default: str  # relative to the home folder
    variable: str = ""  # the environment variable that moves it
    readable: str = ""  # the parts that any command may read, with spaces between them
    caches: str = ""  # the parts that a check is given as its build caches
    settings: str = ""  # files that any command may read, unless they seem to hold a credential
    # These two are for sandboxes that mount nothing, where the home folder has another path.
    stays: bool = False  # Its path is part of what builds record, so the variable goes on naming the real one.
    wanted_by: str = ""  # Its caches are mirrored if the project has one of these files, or the command such a word.


_C_BUILDS = "Makefile CMakeLists.txt meson.build ccache"
TOOL_FOLDERS = (
    ToolFolder(".pyenv", "PYENV_ROOT", readable="."),
    ToolFolder(".rustup", "RUSTUP_HOME", readable=".", stays=True),
    ToolFolder(".nvm", "NVM_DIR", readable="versions alias nvm.sh"),
    ToolFolder(".volta", "VOLTA_HOME", readable="."),
    ToolFolder(".asdf", "ASDF_DATA_DIR", readable="."),
    ToolFolder(".rbenv", "RBENV_ROOT", readable="."),
    ToolFolder(".sdkman", readable="candidates"),
    ToolFolder(".local/share", readable="uv/python uv/tools pipx/venvs pypoetry/venv virtualenvs"),
    ToolFolder(".local/share", readable="mise fnm pnpm gem/ruby"),
    ToolFolder(".cache", readable="pypoetry/virtualenvs node/corepack ms-playwright", caches="pypoetry/virtualenvs"),
    ToolFolder(".config", settings="go/env uv/uv.toml pypoetry/config.toml"),
    ToolFolder(".", readable=".virtualenvs .tool-versions .python-version .gem/ruby .ghcup .yarn/berry/cache"),
    ToolFolder(".gradle", "GRADLE_USER_HOME", caches="caches wrapper jdks"),
    ToolFolder(".m2", readable="repository wrapper", caches="repository wrapper", settings="settings.xml"),
    ToolFolder(".ivy2", caches="cache local"),
    ToolFolder("go", "GOPATH", readable="bin pkg", caches="pkg", stays=True),
    ToolFolder("go/pkg/mod", "GOMODCACHE", caches="."),
    ToolFolder(".cache/go-build", "GOCACHE", caches=".", wanted_by="go.mod go.work go"),
    ToolFolder(".cache/ccache", "CCACHE_DIR", caches=".", wanted_by=_C_BUILDS),
    ToolFolder(".ccache", caches=".", wanted_by=_C_BUILDS),
    ToolFolder(".cache/uv", "UV_CACHE_DIR", caches=".", wanted_by="uv.lock uv uvx tox nox"),
    ToolFolder(
        ".cargo",
        "CARGO_HOME",
        readable="bin registry git",
        caches="registry git",
        settings="config.toml config",
        stays=True,
    ),
    ToolFolder(".npm", "npm_config_cache", caches="_cacache _npx", wanted_by="ci install"),
    ToolFolder(".local", readable="lib pipx/venvs", caches="lib"),
    ToolFolder(".nuget", readable="packages", caches="packages"),
    ToolFolder(".cache", "XDG_CACHE_HOME", caches="coursier yarn deno pre-commit sccache zig golangci-lint"),
    # Where a Mac has them.
    ToolFolder("Library", readable="pnpm Caches/pypoetry/virtualenvs Caches/ms-playwright"),
    ToolFolder("Library/Application Support", readable="pypoetry/venv pipx/venvs", settings="go/env"),
    ToolFolder("Library/Caches/go-build", caches=".", wanted_by="go.mod go.work go"),
    ToolFolder("Library/Caches/ccache", caches=".", wanted_by=_C_BUILDS),
)

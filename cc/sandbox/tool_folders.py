"""Where tools keep their files in the home folder. Only parts that hold no credential are listed."""

from typing import NamedTuple


class ToolFolder(NamedTuple):
    default: str  # relative to the home folder
    variable: str = ""  # the environment variable that moves it
    readable: str = ""  # the parts that any command may read, with spaces between them
    caches: str = ""  # the parts that a check is given as its build caches


TOOL_FOLDERS = (
    ToolFolder(".pyenv", "PYENV_ROOT", readable="."),
    ToolFolder(".rustup", "RUSTUP_HOME", readable="."),
    ToolFolder(".nvm", "NVM_DIR", readable="versions alias nvm.sh"),
    ToolFolder(".volta", "VOLTA_HOME", readable="."),
    ToolFolder(".asdf", "ASDF_DATA_DIR", readable="."),
    ToolFolder(".rbenv", "RBENV_ROOT", readable="."),
    ToolFolder(".sdkman", readable="candidates"),
    ToolFolder(".local/share", readable="uv/python uv/tools pipx/venvs virtualenvs mise fnm pnpm gem/ruby"),
    ToolFolder(".cache", readable="pypoetry/virtualenvs node/corepack ms-playwright"),
    ToolFolder(".", readable=".virtualenvs .tool-versions .python-version .gem/ruby .ghcup"),
    ToolFolder(".gradle", "GRADLE_USER_HOME", caches="caches wrapper jdks"),
    ToolFolder(".m2", readable="repository wrapper", caches="repository wrapper"),
    ToolFolder(".ivy2", caches="cache local"),
    ToolFolder("go", "GOPATH", readable="bin pkg", caches="pkg"),
    ToolFolder("go/pkg/mod", "GOMODCACHE", caches="."),
    ToolFolder(".cache/go-build", "GOCACHE", caches="."),
    ToolFolder(".cache/ccache", "CCACHE_DIR", caches="."),
    ToolFolder(".ccache", caches="."),
    ToolFolder(".cargo", "CARGO_HOME", readable="bin registry git", caches="registry git"),
    ToolFolder(".npm", "npm_config_cache", caches="_cacache _npx"),
    ToolFolder(".local", readable="lib pipx/venvs", caches="lib"),
    ToolFolder(".nuget", readable="packages", caches="packages"),
    ToolFolder(".cache", "XDG_CACHE_HOME", caches="coursier yarn deno pre-commit sccache zig golangci-lint"),
)

"""The environment variables that a command gets: those that steer tools, and none that grants access."""

import os
import re
from fnmatch import fnmatchcase

from cc.base.settings.schema import Settings

_KEPT = """
    PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ CI SOURCE_DATE_EPOCH NO_COLOR COLUMNS
    CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS MAKEFLAGS CPATH *_INCLUDE_PATH *LIBRARY_PATH PKG_CONFIG_*
    CMAKE_* SDKROOT DEVELOPER_DIR *SAN_OPTIONS NIX_CFLAGS_* NIX_LDFLAGS NIX_CC* NIX_BINTOOLS*
    PYTHON* PYTEST_ADDOPTS VIRTUAL_ENV PYENV_* CONDA_PREFIX CONDA_DEFAULT_ENV UV_PYTHON* UV_PROJECT_ENVIRONMENT
    DJANGO_SETTINGS_MODULE CARGO_HOME CARGO_BUILD_* RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE RUST_LOG
    GOROOT GOPATH GOMODCACHE GOFLAGS GOOS GOARCH GOTOOLCHAIN GOWORK CGO_* NODE_ENV NODE_OPTIONS NODE_PATH NVM_DIR
    VOLTA_HOME JAVA_HOME CLASSPATH M2_HOME ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH RBENV_* RAILS_ENV PERL5LIB
    ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR EMAIL GIT_AUTHOR_* GIT_COMMITTER_*
""".split()  # noqa: SIM905
_KEPT_WITH_NETWORK = (
    *("*_PROXY", "*_proxy", "SSL_CERT_*", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GOPROXY", "GOSUMDB", "PIP_CERT"),
    *("PIP_*INDEX*", "PIP_FIND_LINKS", "UV_*INDEX*", "UV_NATIVE_TLS", "npm_config_registry", "NPM_CONFIG_REGISTRY"),
)
_CREDENTIAL_NAME = r"TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR_)|_KEY"
_CREDENTIAL_VALUE = r"://[^/\s]*@"
# git sets these for a hook. They would lead a check out of the trial.
_REAL_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")
# `uv run` would install the trial copy into a virtual environment that it shares with the project.
# `git status` would rewrite the index, which is the user's own where there is no sandbox.
_FIXED = {"TERM": "dumb", "UV_NO_SYNC": "1", "GIT_OPTIONAL_LOCKS": "0"}


def sandbox_environment(settings: Settings, network: bool = False) -> dict[str, str]:
    patterns = (*_KEPT, *(_KEPT_WITH_NETWORK if network or settings.sandbox_network else ()))
    kept = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns)
        and not (re.search(_CREDENTIAL_NAME, name) or re.search(_CREDENTIAL_VALUE, value))
    }
    return kept | _FIXED | chosen_variables(settings)


def chosen_variables(settings: Settings) -> dict[str, str]:
    """Those that the user asked for, credentials or not."""
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in settings.sandbox_env)
    }


def whole_environment() -> dict[str, str]:
    """For the user's own command, on code that no model has touched."""
    return {name: value for name, value in os.environ.items() if name not in _REAL_REPOSITORY} | _FIXED

"""The environment variables that a command gets: those that steer tools, and none that grants access."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import translate

from cc.base.settings.schema import Settings
from cc.core.sandbox import Allowance, Job

_KEPT = """
    PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ CI SOURCE_DATE_EPOCH NO_COLOR COLUMNS
    CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS MAKEFLAGS CPATH *_INCLUDE_PATH *LIBRARY_PATH PKG_CONFIG_*
    CMAKE_* SDKROOT DEVELOPER_DIR *SAN_OPTIONS NIX_CFLAGS_* NIX_LDFLAGS NIX_CC* NIX_BINTOOLS*
    PYTHON* PYTEST_ADDOPTS VIRTUAL_ENV PYENV_* CONDA_PREFIX CONDA_DEFAULT_ENV UV_PYTHON* UV_PROJECT_ENVIRONMENT
    DJANGO_SETTINGS_MODULE CARGO_HOME CARGO_BUILD_* RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE RUST_LOG
    GOROOT GOPATH GOMODCACHE GOFLAGS GOOS GOARCH GOTOOLCHAIN GOWORK CGO_* NODE_ENV NODE_OPTIONS NODE_PATH NVM_DIR
    VOLTA_HOME JAVA_HOME CLASSPATH M2_HOME ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH RBENV_* RAILS_ENV PERL5LIB
    ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR EMAIL GIT_AUTHOR_* GIT_COMMITTER_* POETRY_VIRTUALENVS_*
    UV_*INDEX* GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GO111MODULE GOEXPERIMENT PNPM_HOME TOXENV
""".split()  # noqa: SIM905
_KEPT_WITH_NETWORK = (
    *("*_PROXY", "*_proxy", "SSL_CERT_*", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PIP_CERT"),
    *("PIP_*INDEX*", "PIP_FIND_LINKS", "UV_NATIVE_TLS", "npm_config_registry", "NPM_CONFIG_REGISTRY"),
)
_CREDENTIAL_NAME = r"TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR_)|_KEY"
_CREDENTIAL_VALUE = r"://[^/\s]*@"
# git sets these for a hook. They would lead a check out of the trial.
_REAL_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")
# `git status` would rewrite the index, which is the user's own where there is no sandbox.
_FIXED = {"TERM": "dumb", "GIT_OPTIONAL_LOCKS": "0"}
# The check's first run has brought uv's environment up to date, and without the network that could not be done again.
_OFFLINE = {"UV_NO_SYNC": "1", "UV_OFFLINE": "1"}
# They name the user's own places or session, for which a sandbox has others.
_NEVER_NEEDED = ("TMPDIR", "TERM", "PWD", "OLDPWD", "SHLVL", "_", "XDG_*", "*CACHE*", "BASH_*", *_REAL_REPOSITORY)


def settings_for(job: Job, settings: Settings) -> Settings:
    """With what has been allowed for this one job."""
    return with_allowance(settings, job.allowance.plus(Allowance(network=job.network)))


def with_allowance(settings: Settings, more: Allowance) -> Settings:
    return replace(
        settings,
        sandbox_env=(*settings.sandbox_env, *more.variables),
        sandbox_paths=(*settings.sandbox_paths, *filter(os.path.exists, more.paths)),
        sandbox_ports=tuple(sorted({*settings.sandbox_ports, *more.ports})),
        sandbox_network=settings.sandbox_network or more.network,
    )


def sandbox_environment(settings: Settings) -> dict[str, str]:
    patterns = (*_KEPT, *(_KEPT_WITH_NETWORK if settings.sandbox_network else ()))
    kept = {
        name: value
        for name, value in allowed_variables(patterns).items()
        if not (re.search(_CREDENTIAL_NAME, name) or re.search(_CREDENTIAL_VALUE, value))
    }
    for_uv = _for_own_environment() if settings.sandbox_network else _OFFLINE
    return kept | _FIXED | for_uv | allowed_variables(settings.sandbox_env)


def allowed_variables(patterns: Sequence[str]) -> dict[str, str]:
    """Credentials or not."""
    matches = re.compile("|".join(map(translate, patterns)) or "$^").match
    return {name: value for name, value in os.environ.items() if matches(name)}


def withheld_variables(settings: Settings) -> list[str]:
    """The names of those that the user has, and a command lacks."""
    return sorted(os.environ.keys() - sandbox_environment(settings).keys() - allowed_variables(_NEVER_NEEDED).keys())


def whole_environment() -> dict[str, str]:
    """For the user's own command, on code that no model has touched."""
    kept = {name: value for name, value in os.environ.items() if name not in _REAL_REPOSITORY}
    return kept | _FIXED | _for_own_environment()


def _for_own_environment() -> dict[str, str]:
    """`uv run` must not install a trial into an environment that lies outside the project, and so is not a copy."""
    return {"UV_NO_SYNC": "1"} if os.path.isabs(os.environ.get("UV_PROJECT_ENVIRONMENT", "")) else {}

"""The programs that are plainly read-only, each with the options that keep it so."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial

from cc.tools.policy.git import check_git
from cc.tools.policy.options import NotReadOnly, read_options
from cc.tools.policy.read_scope import OffLimits, ReadScope
from cc.tools.policy.searchers import check_find, check_grep, check_ripgrep

Check = Callable[[Sequence[str], ReadScope], None]

_HEAD = "-qv# -nc= --lines= --bytes= --quiet"
# Their operands are files whose content they print.
_PRINT_CONTENT = {
    "cat": "-AbeEnstTuv --number --show-all",
    "head": _HEAD,
    "tail": _HEAD,
    "wc": "-clLmw --bytes --chars --lines --words",
    "tac": "",
    "nl": "-bnsvw=",
    "sort": "-bdfghMnrsuV -kt= --key= --numeric-sort --reverse --unique",
    "cut": "-s -bcdf= --delimiter= --fields= --complement",
    "comm": "-123",
    "cmp": "-s",
    "paste": "-s -d=",
    "column": "-t -s=",
    **dict.fromkeys(("md5sum", "sha1sum", "sha256sum", "cksum"), ""),
}
# They tell only names and attributes.
_PRINT_NAMES = {
    "ls": "-1aAcCdFghiklmnopqrRsStuU --all --almost-all --color? --group-directories-first --human-readable",
    "tree": "-adfFi -LIP= --dirsfirst --gitignore --noreport",
    "du": "-achkms -d= --max-depth=",
    "df": "-hHikPT",
    "stat": "-c= --format=",
    "file": "-bi --brief --mime --mime-type",
    "realpath": "-e",
    "readlink": "-ef",
}
# They read no file.
_PRINT_FACTS = {
    **dict.fromkeys(("true", "false", ":", "whoami", "nproc", "uptime", "basename", "dirname", "seq"), ""),
    "pwd": "-LP",
    "id": "-gGnu",
    "free": "-bghkm",
    "uname": "-amnoprsv",
    "which": "-a",
    "type": "-apt",
    "tr": "-cCds",
}
_TELL_VERSION = r"python[0-9.]*|node|gcc|g\+\+|clang|clang\+\+|make|cmake|ninja|git|java|javac|ruby|perl|bash"

_SED_ADDRESS = r"(?:[0-9]+|\$|/[^/\\\[\n]*/)"
_SED_STEP = rf"(?:{_SED_ADDRESS}(?:,(?:{_SED_ADDRESS}|\+[0-9]+))?)? *(?:[pdq=]|s/[^/\\\[\n]*/[^/\\\n]*/[gp]*)"
_AWK_BEYOND_PRINTING = r"system|getline|ARG[CV]|ENVIRON|SYMTAB|PROCINFO|extension|[@]|\\\n|(?<!\|)\|(?!\|)|print.*>"


def check_read_only(program: str, arguments: Sequence[str], scope: ReadScope) -> None:
    """Raises `NotReadOnly` or `OffLimits`, unless the command only prints what a model may see."""
    if list(arguments) == ["--version"] and re.fullmatch(_TELL_VERSION, program):
        return
    if program in _PRINT_CONTENT:
        scope.read(read_options(arguments, _PRINT_CONTENT[program]).operands)
    elif program in _PRINT_NAMES:
        scope.look_at(read_options(arguments, _PRINT_NAMES[program]).operands)
    elif program in _PRINT_FACTS:
        read_options(arguments, _PRINT_FACTS[program])
    elif program in _OTHERS:
        _OTHERS[program](arguments, scope)
    elif program != "echo":
        raise NotReadOnly(f"{program} is not known to be read-only")


def may_split_secrets(program: str, arguments: Sequence[str], previous: str) -> bool:
    """Whether it can print a piece of a secret, or a changed one, which redaction would not know for what it is."""
    searchers = ("grep", "egrep", "fgrep", "rg")
    if program == "head" and previous in searchers and all(re.fullmatch(r"-n|(?:-n?)?\d+", one) for one in arguments):
        return False  # The first matches give away no more than all of them.
    if program in searchers:
        return any(re.match(r"-[a-zA-Z]*o|--only", argument) for argument in arguments)
    return program in ("head", "tail", "cut", "tr", "sed", "awk", "jq", "sort", "tac", "paste", "column")


def _scripted(
    program: str, known: str, is_harmless: Callable[[str], object], arguments: Sequence[str], scope: ReadScope
) -> None:
    """For a program whose first operand is a script, and whose others are files."""
    script, *files = read_options(arguments, known, leading=True).operands or [""]
    if not is_harmless(script) or any(file.startswith("-") for file in files):
        raise NotReadOnly(f"this use of {program} is not known to be read-only")
    scope.read(files)


def _cd(arguments: Sequence[str], scope: ReadScope) -> None:
    folders = read_options(arguments, "").operands
    if len(folders) != 1 or os.path.realpath(scope.cwd / folders[0]) != os.path.normpath(scope.cwd / folders[0]):
        raise OffLimits("cd leaves the project, or follows a link")
    scope.look_at(folders)


def _uniq(arguments: Sequence[str], scope: ReadScope) -> None:
    files = read_options(arguments, "-cdiu --count", leading=True).operands
    if len(files) > 1:
        raise NotReadOnly("uniq writes to its second file")
    scope.read(files)


def _diff(arguments: Sequence[str], scope: ReadScope) -> None:
    files = read_options(arguments, "-bBciquwy -U= --brief --unified? --color?").operands
    if any(map(scope.is_folder, files)):
        raise NotReadOnly("diff reads every file of a folder")
    scope.read(files)


def _printf(arguments: Sequence[str], scope: ReadScope) -> None:
    template = "".join(read_options(arguments, "", leading=True).operands[:1])
    if "%" in re.sub(r"%[-0-9.]*[sdf%]", "", template):  # %n assigns to a variable.
        raise NotReadOnly("this use of printf is not known to be read-only")


def _date(arguments: Sequence[str], scope: ReadScope) -> None:
    if not all(operand.startswith("+") for operand in read_options(arguments, "-uR -I?").operands):
        raise NotReadOnly("date could set the clock")


def _test(arguments: Sequence[str], scope: ReadScope) -> None:
    match [argument for argument in arguments if argument != "!"]:
        case ["-e" | "-f" | "-d" | "-s" | "-r" | "-x" | "-L", path] | ["-e" | "-f" | "-d" | "-s", path, "]"]:
            scope.look_at([path])
        case _:
            raise NotReadOnly("this test is not known to be read-only")


_OTHERS: dict[str, Check] = {
    "git": check_git,
    "find": check_find,
    "rg": check_ripgrep,
    **dict.fromkeys(("grep", "egrep", "fgrep"), check_grep),
    "sed": partial(_scripted, "sed", "-nEr", re.compile(rf"{_SED_STEP}(?: *; *+{_SED_STEP})*;?").fullmatch),
    "awk": partial(_scripted, "awk", "-F=", lambda script: not re.search(_AWK_BEYOND_PRINTING, script, re.DOTALL)),
    "jq": partial(_scripted, "jq", "-cejrsS", lambda script: not re.search("(?i)env|import|include|module", script)),
    "cd": _cd,
    "uniq": _uniq,
    "diff": _diff,
    "printf": _printf,
    "date": _date,
    "test": _test,
    "[": _test,
}

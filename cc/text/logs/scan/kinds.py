"""Says what one line is, whatever stands around it. Rules describe tools and CI systems, never a project."""

import re
from functools import lru_cache

KIND_NAMES = (
    *("step", "exit_failed", "exit_ok", "clean_up", "chatter", "command", "diagnostic", "failed_test", "verdict"),
    *("fallout", "advice", "frame", "location", "diff", "quote", "rule", "blank", "indented", "error", "failure"),
    *("trouble", "comparison", "warning", "success", "progress", "red", "logged_error", "ignored", "decisive"),
)
(
    STEP,  # a CI step begins
    EXIT_FAILED,  # the CI system says that a step failed
    EXIT_OK,
    CLEAN_UP,  # what follows runs after the job's own work
    CHATTER,  # the CI system's bookkeeping
    COMMAND,
    DIAGNOSTIC,  # a compiler, runtime or tool states an error
    FAILED_TEST,
    VERDICT,  # a tool sums up: "2 failed", "BUILD FAILURE"
    FALLOUT,  # a tool passes on that its child failed
    ADVICE,  # what a tool prints after any failure
    FRAME,
    LOCATION,
    DIFF,
    QUOTE,  # source code, or a mark under it
    RULE,
    BLANK,
    INDENTED,
    ERROR,  # this and the next six only say that a word of the kind occurs
    FAILURE,
    TROUBLE,
    COMPARISON,
    WARNING,
    SUCCESS,
    PROGRESS,
    RED,
    LOGGED_ERROR,  # at the level ERROR
    IGNORED,  # a tool says that it goes on in spite of a failure
    DECISIVE,  # an alarm that passing runs hardly ever print: a crash, a lack of memory, a compiler's error
) = (1 << bit for bit in range(len(KIND_NAMES)))

ALARM = DIAGNOSTIC | FAILED_TEST
BAD = ALARM | VERDICT | FALLOUT | ERROR | FAILURE | TROUBLE | LOGGED_ERROR
GAVE_UP = EXIT_FAILED | VERDICT | FALLOUT
ROUTINE = SUCCESS | PROGRESS | WARNING | CHATTER

ALARM_WORDS = ("error", "fail", "fatal", "exception", "panic", "traceback", "segmentation", "killed", "denied")
_GIST_CHARS = 300

_WORDS = {
    ERROR: "error errors err fatal exception exceptions panic panicked traceback critical severe",
    FAILURE: "fail fails failed failing failure failures",
    TROUBLE: """cannot can't couldn't unable denied refused forbidden unauthorized missing invalid undefined unexpected
        unexpectedly unresolved unrecognized unknown unsupported illegal killed abort aborted aborting crash crashed
        timeout timed exceeded exhausted violation violations mismatch conflict conflicts conflicting incompatible
        broken corrupt corrupted unreachable unavailable rejected expired wrong bad incorrect segmentation overflow
        deadlock leak leaked insufficient problem problems offenses terminated malformed unmet oom oomkilled""",
    COMPARISON: "expected expecting expect actual got received assert assertion asserting want wanted should must",
    WARNING: "warning warnings warn deprecated deprecation",
    SUCCESS: "ok pass passed passing success successful successfully succeeded done skipped skip ✓ ✔ √",
    PROGRESS: """downloading downloaded download fetching fetched installing installed compiling building unpacking
        extracting resolving collecting preparing selecting setting cloning receiving pulling copying creating checking
        generating linking running processing uploading starting using loading progress cached entering leaving""",
}
_KIND_OF_WORD = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# A word inside a path, a flag or an identifier says nothing: error.c, -Werror, test_failure.
_WORD = re.compile(r"(?<![\w/\\-])(?<!\w\.)(?:[a-z']++(?![\w/\\-]|\.\w)|[✓✔√])")
# In capitals, a compound is a status: TEST-UNEXPECTED-FAIL, INSTALL_FAILED_NO_SPACE. Not so a variable that is set.
_BAD_STATUS = re.compile(r"(?<![\w/$.{-])(?=[A-Z]++[-_][A-Z])[A-Z_-]*?(?:FAIL|ERROR|CRASH)[A-Z_-]*+(?![\w=/]|\.\w)")
_NOTHING_WRONG = re.compile(
    r"\b(?:0|no|without|expected) (?:tests? |checks? )?(?:errors?|fail\w*|problems?|warnings?|offenses)\b"
    r"|\b(?:errors?|fail\w*)\"?(?:: *|=| +)(?:0|false|null|none)\b"
)
_DENIAL = re.compile(
    r"\bno(?:t (?:found|defined|be|exist|match|equal|install|support|allow|permit|avail|a |set|valid)| such| space"
    r"| match| rule| module| output has)|(?:could|does|did|can)(?: not|n't)|out of memory|too (?:many|long|large)"
)

# What wrappers put before a tool's own line: times, BuildKit steps, Compose services, parallel branches, levels.
_PREFIX = re.compile(
    r"(?P<clock>\[?(?:\d+[-/]\d+[-/]\d+[T ])?\d+:\d+:\d+(?:[.,]\d+)?(?:Z|[+-][\d:]+)?]? +|)"
    r"(?:#\d+ \d+\.\d+ |[\w.-]{2,40}[-_]\d+ +\| |[@\w/-]{2,40}:(?:build|test|lint)[\w:-]{0,20}: "
    r"|\[[\w .-]{1,40}] (?=\[(?:INFO|WARNING|ERROR)]))*+"
    r"(?:\[(?:(?P<error>ERROR|error|FATAL)|(?P<warning>WARN(?:ING)?|warn)|INFO|info|DEBUG)] ?)?"
)
_DECISIVE = re.compile(
    r"ERROR: \w+Sanitizer|Segmentation fault|core dumped|DATA RACE|Fatal Python|No space left|[Oo]ut of memory"
    r"|UNEXPECTED-(?!PASS)|undefined (?:reference|symbol)|^panic: |^error\[E\d"
    r"|[\d)] ?: (?:fatal )?error(?: [A-Z]+\d+)?: "
)
_ERROR_LEVEL = re.compile(r'ERROR[] ]|level"?[:=] ?"?(?:error|fatal)')

_FRAMEWORK = {
    EXIT_FAILED: r"""\#\#\[error](?:Process\ completed|The\ (?:process|operation|job|action|runner)|.*exit\ code)
        | The\ command\ .*(?:exited\ with\ [1-9]\d*(?:\ during.*)?\.|failed\ \d+\ times\.)$
        | .*"\ (?:failed\ and\ )?exited\ with\ [1-9]\d*(?:\ during.*)?\.$
        | No\ output\ has\ been\ received | The\ job\ exceeded | The\ log\ length\ has\ exceeded
        | Build\ step\ .*(?:marked\ build\ as|changed\ build\ result) | Build\ timed\ out | Exited\ with\ code
        | \#\#\[error]\w+\ exited\ with
        | (?:Error:\ )?(?:Process\ completed\ with\ exit\ code\ [1-9]|The\ operation\ was\ canceled)""",
    EXIT_OK: r'.*"\ exited\ with\ 0\.$',
    CLEAN_UP
    | FALLOUT: r"Finished:\ (?:FAILURE|UNSTABLE|ABORTED) | ERROR:\ (?:Job\ failed:\ (?:exit|command)|script\ returned)",
    CLEAN_UP: r"""Post\ job\ cleanup | Cleaning\ up\ (?:orphan\ processes|project\ directory|file\ based)
        | Running\ after.script | Uploading\ artifacts\ for\ failed | \[Pipeline]\ \{\ \(Declarative:\ Post
        | Done\.\ Your\ build | Archiving\ artifacts$ | Recording\ test\ results$""",
    STEP: r"""\#\#\[group]Run\  | \#\#\[section]Starting | \[Pipeline]\ (?:\[.*]\ )?(?:sh|bat|powershell|pwsh)\b
        | \[[^]]+]\ \$\ | Executing\ "step_script" | \[Pipeline]\ End\ of\ Pipeline""",
    CHATTER: r"""\[(?:Pipeline|JENKINS|WS-CLEANUP|withMaven|command|Checks\ API)] | \#\#\[(?:endgroup|debug|group)
        | travis_(?:time|fold) | section_(?:start|end): | shell:\ | env:$ | with:$ | \ >\ git\ | channel\ stopped""",
}
_STRUCTURE = {
    IGNORED: r"""(?=.*(?i:ignor|contin|fatal|retr|optional)).*(?i:\((?:ignored|non-fatal|continuing)\)|non-fatal\ error
        | (?:error|fail\w*)\b.*\b(?:ignoring|continuing|retrying|will\ retry)\b
        | ignoring\ (?:\w+\ )?(?:error|fail)|skipping\ optional\ dep)""",
    SUCCESS: r"""(?:[A-Z]+-)+(?:PASS|OK|SKIP|(?<!UN)(?:KNOWN|(?<!UN)EXPECTED)-FAIL)\b(?<!UNEXPECTED-PASS) | XFAIL\b
        | [✓✔√]\  | ok\s | (?:---\ )?PASS\b | \[\ +OK\ ] | Tests\ run:\ \d+,\ Failures:\ 0,\ Errors:\ 0
        | .*\ (?:\.\.\.\ ok|PASSED(?:\ +\[\ *\d+%])?)$""",
    CHATTER: r".*\.\.\ (?:SUCCESS\ \[|SKIPPED$)",  # Maven lists every module between a failure and its verdict
    ADVICE: r"""To\ see\ the\ full\ stack | Re-run\ Maven | For\ more\ information\ about | \[Help\ \d]\ http
        | After\ correcting\ the | mvn\ <\w+>\ -rf | ->\ \[Help | (?:>\ )?(?:Run\ with\ --|Get\ more\ help) | \*\ Try:
        | (?:Please\ refer\ to|See)\ .*(?:dump\ files|individual\ test) | note:\ run\ with | info\ Visit\ http
        | npm\ (?:ERR!|error)\ (?:A\ complete\ log|This\ is\ (?:probably|most)|.*_logs/|$)""",
    FALLOUT: r"""\S*make(?:\[\d+])?:\ \*\*\*\ \[ | \S+\ recipe\ for\ target | ninja:\ build\ stopped
        | error:\ (?:could\ not\ compile|aborting\ due|test\ failed|build\ failed)
        | (?:error\ |ELIFECYCLE\s+)Command\ failed | exit\ status\ \d
        | npm\ (?:ERR!|error)\ (?:code\ ELIFE|errno|Exit\ status|Failed\ at|Test\ failed|Lifecycle|command\ )
        | npm\ ERR!\ \S+@\S+\ \S+:\ `
        | compilation\ terminated | Failed\ in\ branch | \S+:\ (?:error:\ )?(?:ld\ returned|linker\ command)
        | (?:\#\d+\ )?ERROR:\ (?:failed\ to\ \w+:\ )*process\  | ERROR:\ +(?:InvocationError|\S+:\ commands\ failed)
        | error:\ Bad\ exit\ status | Execution\ halted | \(\S+\)\ Compilation\ failed | Subprocess\ failed""",
    VERDICT: r"""(?:\*\*\ |\w+\ )?(?i:build|test)\ FAIL | FAILURE:\ Build | test\ result:\ FAILED | FAILED(?:\ \(|:\ \d)
        | FAILURES! | FAIL(?:$|\t) | There\ (?:are|were)\ (?:test\ failures|failing\ tests) | Result:\ FAIL
        | Tests\ run:.*(?:Failures|Errors):\ [1-9](?!.*<<<) | .*\.\.\ FAILURE\ \[ | The\ following\ tests\ FAILED
        | Testing\ failed: | The\ following\ build\ commands\ failed
        | RPM\ build\ errors | .*\d\ offenses?\ detected
        | \w+\ aborted!$
        | =+\ (?:FAILURES|ERRORS|short\ test\ summary) | \[\ +FAILED\ +]\ \d+\ tests?,
        | (?:.*[\s(])?[1-9]\d*\ (?:tests?\ |specs?\ )?
            (?:(?i:failed)|fail(?:ing|ures?)|errors?|problems?)(?:[,;.)]|:?$|\ in\ |\ \()""",
    FAILED_TEST: r"""(?:---\ |\[\ *)?FAIL(?:ED|URE)?\b | not\ ok\b | [✗✖✘×✕●⨯❌]\  | \d+\)(?:\ |$) | _{3,}\ .*\ _{3,}$
        | .*(?:\ FAILED|\.\.\.\ (?:FAIL|ERROR)|\*\*\*Failed|<<<\ (?:FAILURE|ERROR))\b | ----\ .*\ stdout\ ----
        | (?:Failures?|failures|Failed\ tests|Tests\ in\ error|Errors?):(?:\s|$)(?!\s*\w) | Failed\ tests:
        | \#\s+Failed\ test | (?=\w*?(?:Test|IT))\w++[.>][\w.>$]++(?::\d+\S*\ |\ »)
        | Test\ Case\ .*\ failed\ \( | [─-]+\ (?:\d+\.\ )?(?:Failure|Error)\b | .*Test\ Failed\ at\  | .*\*failed\*$
        | Failed\ \S+\ \[\d | \w+\([\w.$]+(?:Test|IT)\w*\)(?::|$) | .*Dubious,\ test\ returned | rspec\ \./
        | (?:[A-Z]+-)+(?:FAIL|ERROR|CRASH|TIMEOUT)[A-Z]*\b | .*\.{5}Failed$
        | (?:TIMEOUT|TRY\ \d\ FAIL|SIG[A-Z]+)\ \[""",
    DIAGNOSTIC: r"""(?:\S+\ ){0,3}?(?i:(?:fatal\ |internal\ compiler\ |syntax\ |parse\ )?error|fatal|panic)
            (?:\[\w+]|\ [A-Z]+\d+)?\ ?:
        | (?:Caused\ by:\ |Uncaught\ |\#\ |\*\*\ \(|\S+:\ )?[\w.$:]*(?:Error|Exception|Failure)(?:\ \[\w+])?(?:[:)]|$)
        | Failure/Error: | Failed\ asserting | Error\ (?:in|at|response|Message)\b | !\ [A-Z] | curl:\ \(\d+\)
        | \S+:\d+:\d+:\ [CEFW]:\  | \d+\ \|\ ERROR\  | \d+:\d+\s+[✖×] | \^-*\^?\ SC\d{4} | An\ error\ occurred
        | Can't\ locate\  | Could\ not\ (?:find|resolve)\  | Undefined\ symbols | No\ match(?:ing)?\ (?:package|for)
        | Error\ Trace: | ::error | ERR_[A-Z_]+\ | Diff\ in\ | [Ww]ould\ reformat
        | E\ \ \ | [Ee]:\ | Traceback\ \( | Exception\ in\ thread | thread\ .*panicked | CMake\ Error | \#\#\[error]
        | \*\ What\ went\ wrong | Execution\ failed\ for | Failed\ to\ execute\ goal | COMPILATION\ ERROR
        | \d+:\d+\s+error\ | \S+:\d+:\d+:\ [A-Z]+\d+\ | npm\ (?:ERR!|error)\  | ERROR\ in\ | FATAL\b | error\ [A-Z]
        | (?:\S+\ ){0,2}?(?i:(?:schwerwiegender\ )?fehler|erreur(?:\ fatale)?|errore|erro|fout|błąd|chyba|hata|ошибка
            |致命错误|错误|錯誤|エラー|오류|lỗi)(?:\ [A-Z]+\d+)?\ ?[:：] | \S+\d[:：]\ ?(?:致命)?(?:错误|錯誤|エラー)
        | .*is\ not\ recognized\ as\ (?:an\ internal|(?:the|a)\ name)
        | \S*make(?:\[\d+])?:\ \*\*\* | \S+:\ \*\*\*\ | \*\*\ \(\w+\) | \S+\.go:\d+:\d+:\ | (?:\S+\ ){0,6}Killed\b
        | .*(?:undefined\ reference|Segmentation\ fault|command\ not\ found|core\ dumped|Fatal\ Python
            |Assertion\ .*failed|No\ space\ left|[Oo]ut\ of\ memory|Sanitizer:|DATA\ RACE)""",
    FRAME: r"""at\ \S.*(?:\)|:\d+|\d])$ | File\ ".*",\ line | (?:from|\#)\ \S+:\d+:in\  | \#\d+\s+(?:0x|/)
        | \.\.\.\ \d+\ (?:more|common) | \d+:\s+(?:0x|\S+::) | /\S+:\d+\ \+0x | \S+:\d+:\ ?in\ """,
    PROGRESS: r"===\ (?:RUN|PAUSE|CONT)\ | >\ Task\ :",
    COMMAND: r"(?:\$|\+{1,3})\ [\w./\[]",
    RULE: r"[-=_*~#─━⎯]{5,}$",
    QUOTE: r"(?:>\ *)?\d*\ *[|│] | [~^]*\^[-~^\ ]*$ | >\ \ \ | -->\ | =\ (?:note|help)",
    DIFF: r"(?!--[\w\ ])[-+] | @@\ | diff\ ",
    LOCATION: r"(?:\S+\ ){0,3}?\S*\.\w{1,6}(?::\[?\d+|\(\d+,\d+\)|,?\ line\ \d+)",
}


def _first_of(patterns: dict[int, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<k{kind}>{pattern})" for kind, pattern in patterns.items()), re.VERBOSE)


_FRAMEWORK_LINE, _STRUCTURED_LINE = _first_of(_FRAMEWORK), _first_of(_STRUCTURE)


@lru_cache(maxsize=30_000)  # The logs of one project share most of their lines.
def classify(line: str) -> int:
    """The kinds of a cleaned line without its CI time stamp, as bits."""
    line = gist(line)
    prefix = _PREFIX.match(line)
    assert prefix
    if kind := _kind(_FRAMEWORK_LINE.match(line, prefix.end("clock"))):
        return kind
    rest = line[prefix.end() :]
    body = rest.strip()
    if not body:
        return BLANK
    structure = _kind(_STRUCTURED_LINE.match(body))
    kinds = structure | (INDENTED if rest[0] in " \t" else 0)
    if structure in (FRAME, ADVICE, RULE, SUCCESS, PROGRESS, CHATTER, IGNORED):
        return kinds
    if prefix["error"] or _ERROR_LEVEL.search(body, 0, 120):
        kinds |= LOGGED_ERROR | ERROR | (DIAGNOSTIC if structure == LOCATION else 0)
    if structure & ALARM and _DECISIVE.search(body):
        kinds |= DECISIVE
    if ("FAIL" in body or "ERROR" in body or "CRASH" in body) and _BAD_STATUS.search(body):
        kinds |= FAILURE
    return kinds | (WARNING if prefix["warning"] else 0) | _word_kinds(body.lower())


def alarm_position(line: str) -> int:
    """Where the first alarming word of a line is, or -1."""
    lowered = line.encode("ascii", "replace").lower()
    return min((at for word in ALARM_WORDS if (at := lowered.find(word.encode())) >= 0), default=-1)


def _kind(match: re.Match[str] | None) -> int:
    return int(match.lastgroup[1:]) if match and match.lastgroup else 0


def gist(line: str) -> str:
    """A bounded part of any line, so that no pattern is ever slow."""
    if len(line) <= _GIST_CHARS:
        return line
    at = alarm_position(line)
    middle = line[at - 20 : at + 40] if at > _GIST_CHARS - 100 else ""
    return f"{line[: _GIST_CHARS - 100]} {middle} {line[-60:]}"


def _word_kinds(lowered: str) -> int:
    kinds = _kinds_of_words(lowered)
    if kinds & (ERROR | FAILURE | TROUBLE):
        rest, denials = _NOTHING_WRONG.subn("", lowered)
        if denials:
            kinds = _kinds_of_words(rest)
    if ("no" in lowered or "n't" in lowered or " too " in lowered) and _DENIAL.search(lowered):
        kinds |= TROUBLE
    return kinds


def _kinds_of_words(lowered: str) -> int:
    return sum({_KIND_OF_WORD.get(word, 0) for word in _WORD.findall(lowered)})

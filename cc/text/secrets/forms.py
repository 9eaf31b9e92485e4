"""The ways in which a value follows a name that ends in a secret word.

As in `patterns`, nothing may scan unboundedly from a position that can recur.
"""

from typing import Literal, NamedTuple

NAME_HINTS = (
    *("pass", "pwd", "secret", "token", "credential", "creds", "key", "psk", "mnemonic", "salt"),
    *("_auth", "masterauth", "_dsn", "_pat", "_pw", "-pw", "bindpw", "rootpw", "_pin"),
)
# The secret word, and what may follow it in the name: a word that changes nothing, or any suffix in capitals.
NAME = r"""(?ix)
    (?P<word>password|passwd|passphrase|passcode|pwd|secret|token|credential|creds|mnemonic|masterauth
      | _auth|_dsn|_pat(?==)|_pin|(?<=[_-])pw|(?<=bind|root)pw|(?<![a-z])psk|(?<=[_.-])salt
      | (?<=[\w-])key | (?:(?<=api\ )|(?<=access\ |secret\ |unseal\ |master\ )|(?<=account\ |private\ |license\ ))key
      | (?:(?<![a-z])|(?<=store|quire|admin)|(?<=key)|(?<=db)|(?<=ssh|ftp)|(?<=user|smtp|root)|(?-i:(?=P)))pass)
    (?: (?P<plural>s) | [_\ ]?[0-9]{1,2} | (?<=secret)[_-]id
      | [_.-]?(?:base(?:64)?|b64|hex|value|data|string|(?:plain)?text|plain|raw|wo|old|new|confirm(?:ation)?
                |prod(?:uction)?|dev|staging|live)
      | (?P<suffix>(?-i:(?:_[A-Z0-9]{1,20}){1,2})) )?
    (?![a-z0-9_])
    """

# What usually comes next: a sign that assigns, or a mere gap, as in `--token VALUE` and `put("api_key", "VALUE")`.
ASSIGNMENT = r"""(?ix)
    (?:\\?["']|\*\*|`(?=:))? \[?\]? (?:(?::\ [\w.|&'\[\]\ ?]{1,30}?|\ (?:as\ )?string)(?=\ =\ ["']))?
    (?: (?P<sign> :\ [|>][+-]?\r?\n[ \t]{1,40} | \ ?[:=]\ ?\(?\r?\n[ \t]{1,40}(?=["'][^\n:]{1,200}\n)
          | [ \t]{0,40} (?:[:?]=|=>|<-|=(?!=)|:(?!:)(?:\*\*(?=\ ))?) [ \t]{0,40}
            (?:(?<=:\ )[&!][\w!-]{1,40}\ (?=[^\s|&?]))?
          | ,?[\s+-]{1,60} ["']?value["']?\ ?[:=]\ ? )
      | (?P<gap> ,\ ? | \( | \ ?===?\ ? | [ \t]{1,40} ) )
    (?: (?:[bruLN@$]|(?:Some|Secret\w{0,6}|\[]byte|String::from|new\ String|Buffer\.from)\(|\[\ ?|<<)?
        (?P<quote>"{3}|'{3}|\\?["'`])
        (?P<quoted>(?:(?<=[^\s'"\\])'(?:\\'|"'")'(?=[^\s'"])|(?!(?P=quote))(?:\\.|[^\n])){0,8000}+) (?P=quote)
      | (?:"'|'"|["'])? (?P<bare>(?:(?![&;,][\w.-]{1,40}=|;\w{1,20}\ \w{1,20}=|\\n|</)[^\s"'`])++) )
    """

# Several names before one sign, perhaps in brackets or with a type.
_TARGET = r"(?:mut )?[$@*&]?[A-Za-z_](?:[\w.]|->){0,80}+"
TARGETS = (
    rf"(?<![\w.$=])(?<!= )(?P<names>{_TARGET}(?: ?, {{0,4}}{_TARGET}){{1,15}}+)"
    r"(?P<bracket> ?[)\]])?(?:: [^=\n]{1,60}+| string)? {0,40}+:?=(?![=>~])"
)
SQL_HINTS = ("insert", "replace into", "from stdin")


class Form(NamedTuple):
    """`after` is matched where the name ends, and its last group is the value. `before` must end where it starts."""

    hints: tuple[str, ...]  # one of these is in the text that follows, in lower case
    after: str
    # literal: the value is meant as written. words: it may be prose or a type. guess: it must look like a secret.
    trust: Literal["literal", "words", "guess"]
    before: str = ""
    name: str = ""  # what the name must hold


_QUOTED = r"""[@b]?(?:"([^"\n]{1,500}+)"|'([^'\n]{1,500}+)'|`([^`\n]{1,500}+)`)"""
_ELEMENT_TEXT = r"\s{0,80}+(?:<!\[CDATA\[([^\n]{1,500}?)]]>|([^<\s](?:[^<\r\n]{0,2000}[^<\s])?))\s{0,80}+</"
_OR = (
    r"\s{0,40}+(?:\|\|=?|\?\?=?|\?:|or |\|\s?(?:default|d)[ (]|, ?(?:default|fallback)\w{0,6} ?[=:]|\{(?= ['\"])"
    r"|\.(?:unwrap_or|orElse|getOrElse|or_else|default|or)\w{0,5}\((?:\|_?\| )?)\s{0,40}+"
)
_LOOKUP = r"""(?:[\w$.:?!>-]{1,80}+(?:[(\[][^()\[\]\n]{0,80}+[)\]])?){1,4}+"""
_SIGN = r"""["']?[ \t]{0,60}+(?::=|=>|[:=])[ \t]{0,60}+"""
_VALUE_KEY = (
    r"""["']?(?:\w{1,20}:)?(?i:(?:parameter|default|string|secure)?_?value|default|content)["']? {0,20}[:=] {0,4}"""
)
_BAR = "[|│┃║]"
# Indentation, and what a log, a diff or a list puts before a line.
LINE_START = r"(?:^|\n|Z |\| |\d:)[ \t+>-]*(?:export )?"

FORMS = (
    # XML: an element's text, the text of an element that an attribute names, and a pair of elements.
    Form(("</",), rf"(?: [^<>\n]{{0,200}}+)?>{_ELEMENT_TEXT}", "literal", "<(?:[\\w.-]+:)?"),
    Form(
        ("</",), rf"""["'][^<>\n]{{0,200}}+>(?:\s{{0,80}}<value>)?{_ELEMENT_TEXT}""", "words", r"""(?i:name|key)=["']"""
    ),
    Form(
        ("</",),
        rf":?(?:</[\w:]{{1,20}}>\s{{0,80}}+){{1,2}}<(?i:\w{{0,9}}:?(?:string|value)|[td]d)[^<>]{{0,80}}>{_ELEMENT_TEXT}",
        "words",
    ),
    # A name and a value in one element, object or block.
    Form(
        ("value", "content"),
        rf"""["'](?:(?!(?i:name|key)["']? ?[:=])[^<>{{}}]){{0,160}}?[\s,]{_VALUE_KEY}{_QUOTED}""",
        "words",
        r"""(?i:name|key)["']? {0,20}[:=] {0,4}["'][\w/:.-]{0,80}""",
    ),
    Form(("value", "default"), rf"""["']?:? ?\{{(?:[^{{}}]{{0,300}}?\s)?{_VALUE_KEY}{_QUOTED}""", "words"),
    Form(
        ("value",),
        rf"""["']?,?\r?\n[^\n]{{0,80}}? {_VALUE_KEY}(?:{_QUOTED}|(\S{{1,500}}+)\r?(?:\n|$))""",
        "words",
        r"""(?i:name|key)"?: "?""",
    ),
    Form((",parametervalue=",), r",ParameterValue=([^\s,]{1,500})", "literal"),
    # The new value of a change, as Terraform prints it.
    Form(
        ("->", "=>", "→"),
        rf"""{_SIGN}(?:"[^"\n]{{0,500}}+"|\([a-z ]{{1,30}}\)|<\w{{1,20}}>|null) (?:->|=>|→) {_QUOTED}""",
        "literal",
    ),
    Form((" -> ", " => "), rf"""{_SIGN}[^\s"(]{{1,200}}+ (?:->|=>) ([^\s"]{{1,200}}+)\r?(?:\n|$)""", "guess"),
    # A fallback: after the name itself, after a lookup that is assigned to it, and as an argument of the lookup.
    Form(("||", "?", "or", "default", "fallback", "{", "| d"), rf"""["']?[)\]]{{0,2}}{_OR}{_QUOTED}""", "literal"),
    Form(("||", "?", "or", "default"), rf"{_SIGN}(?:{_LOOKUP}{_OR}){{1,4}}{_QUOTED}", "literal"),
    Form((" ? ", " if "), rf"{_SIGN}[^\n;]{{1,120}}? (?::|else) {_QUOTED}", "guess"),
    Form(
        (",",),
        rf"""["']?,\s{{0,40}}{_QUOTED}""",
        "literal",
        r"""(?i:env\w*|environ\.\w+|fetch|config|Property|OrDefault|OrElse|define)\(\s*["':]""",
    ),
    Form(
        (",",),
        rf"""{_SIGN}[\w.:]{{0,60}}(?i:env\w{{0,9}}|get|fetch)\(["'][\w.-]{{1,60}}["'], ?(?:default=)?{_QUOTED}""",
        "words",
    ),
    # The default of a field in a class of settings.
    Form(
        ("field(",),
        rf"(?:: [\w.|\[\] ]{{1,40}}?)? = [\w.]{{0,40}}[Ff]ield\(\s{{0,40}}+(?:[^()]{{0,300}}?\bdefault ?= ?)?"
        rf"(?:Secret\w{{0,6}}\()?{_QUOTED}",
        "guess",
    ),
    Form(("}",), r"(?::[-=]?|[-=])(?![?+])([^{}\n]{1,200}+)}", "literal", r"\$\{"),
    Form(("${",), rf"""{_SIGN}["']?\$\{{[\w.-]{{1,80}}+(?::[-=]?)(?![?+])([^{{}}\n]{{1,200}}+)}}""", "literal"),
    # The next cell of a table.
    Form(
        tuple(_BAR[1:-1]),
        rf"[`*:]{{0,3}}[ \t]{{0,80}}+{_BAR}[ \t]{{0,80}}+"
        rf"`?([^\s|│┃║`]++(?: [^\s|│┃║`]++){{0,8}})`?[ \t]{{0,200}}+{_BAR}",
        "words",
        rf"{_BAR}[\w `*]*",
    ),
    Form(
        tuple(_BAR[1:-1]),
        rf"[ \t]{{1,80}}+{_BAR}[ \t]{{1,80}}+([^\s|│┃║]{{1,500}}+)[ \t]{{0,200}}+\r?(?:\n|$)",
        "guess",
    ),
    Form(("  ", "\t"), r"(?:\t| {2,80}+)(\S{1,500}+)(?:\t|  |\r?\n|$)", "guess", rf"{LINE_START}(?:\w+ ){{0,2}}"),
    Form((",", ";"), r""""?[,;]"?([^\s,;"]{1,500}+)"?(?:[,;]|\r?\n|$)""", "guess", rf'(?:{LINE_START}|\d\t)"?'),
    # Values with spaces or braces: in a connection string, and up to the end of a line of configuration.
    Form(
        ("=",),
        r""" ?= ?(?:\{([^{}\n]{1,200}+)};|([^\s;"'={][^;"'=\r\n]{1,200}+)(?=[;"'\r\n]|$))""",
        "words",
        r"\w ?=[^;=\n]*; ?",
    ),
    Form(("=",), r"""=([^\s;"'={][^;"'=\r\n]{1,200}+);(?=[\w ]{1,30}=)""", "words"),
    Form(
        (" ",),
        r""" {0,40}[:=] {0,40}(\w[^\s"'`=(\[,;:]{0,60}+"""
        r"""(?: [^\s"'`=(\[,;:|&<>./+*#$-][^\s"'`=(\[,;:/]{0,60}+){1,23}+)(?: +#.*)?\r?(?:\n|$)""",
        "words",
        LINE_START,
    ),
    # A directive, a flag's value on the next line of a list, and a setter.
    Form(
        (" ",),
        rf"[ \t]{{1,40}}(?:{_QUOTED}|([^\s=:(]{{6,200}}+));?\r?(?:\n|$)",
        "words",
        rf"{LINE_START}(?:ENV |setx |set -g?x |setenv |:)?",
        r"^\w+(?i:pass|pw|auth|_token|_key|_secret)",
    ),
    Form(
        ("\n",), rf"""["']?,?\r?\n[ \t]{{1,40}}(?:- )?(?:{_QUOTED}|(?<=- )([^\s-]\S{{0,500}}+))""", "guess", name="^--"
    ),
    Form(
        ("(", " "),
        rf"(?:\((?=.{{0,200}}\))| (?=.{{0,200}}}})){_QUOTED}[)}}]",
        "words",
        name=r"(?i)(?:^|\.)(?:set|with)?_?password$",
    ),
    # A sentence.
    Form(
        (" is", " for ", " to ", " was "),
        rf"""(?: (?:is generated |set )?for [^\s:]{{1,60}}(?: [^\s:]{{1,60}})?(?::| is:?)"""
        rf"""| (?:is|was|(?:set|reset|changed) to):?) (?:{_QUOTED}|(\S{{1,200}}?)[.,]?(?:\s|$))""",
        "guess",
    ),
)

"""What secrets look like.

Each rule has hints: literals, one of which every match contains. Those of a token are exact, and the others are in
lower case. A rule is compiled and run only on a line that holds a hint.

Where a pattern has groups, the last one that matched is the secret. No pattern may scan unboundedly
from a position that can recur, or a long line would take quadratic time.
"""

from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]
    pattern: str
    is_guess: bool = False  # the place often holds something else, so the value must look like a secret


def _after(neighbours: str) -> str:
    """A token may follow an escape such as \\n or %3D, but not the rest of a word."""
    return rf"(?:(?<![{neighbours}])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}}))"


def _token(kind: str, prefixes: str, body: str) -> Rule:
    """A token with a fixed beginning."""
    starts = prefixes.split()
    choice = "|".join(start.replace(".", r"\.") for start in starts)
    return Rule(kind, tuple(starts), f"{_after('A-Za-z0-9')}(?:{choice}){body}")


_URL_SAFE = "[A-Za-z0-9_-]"
_ALNUM = "[A-Za-z0-9]"

TOKENS = (
    _token("anthropic-key", "sk-ant-", f"{_URL_SAFE}{{20,}}"),
    _token("openrouter-key", "sk-or-", f"{_URL_SAFE}{{20,}}"),
    _token("openai-key", "sk-proj- sk-svcacct- sk-admin-", f"{_URL_SAFE}{{20,}}"),
    _token("api-key", "sk-", f"(?={_URL_SAFE}{{0,40}}{_ALNUM}{{20}}){_URL_SAFE}{{20,}}"),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", f"{_ALNUM}{{20,}}"),
    _token("github-token", "ghs_", r"[0-9]{1,12}_[\w.-]{30,}"),
    _token("github-token", "github_pat_", r"\w{22,}"),
    _token("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glsoat-", r"[\w.-]{19,}\w"),
    _token("aws-key-id", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _token("google-key", "AIza", f"{_URL_SAFE}{{30,}}"),
    _token("google-oauth", "ya29. GOCSPX-", r"[\w.-]{19,}\w"),
    _token("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", "[A-Za-z0-9-]{10,}"),
    _token("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", f"{_ALNUM}{{16,}}"),
    _token("npm-token", "npm_", f"{_ALNUM}{{30,}}"),
    _token("pypi-token", "pypi-Ag", f"{_URL_SAFE}{{30,}}"),
    _token("rubygems-key", "rubygems_", "[a-f0-9]{48}"),
    _token("nuget-key", "oy2", "[a-z0-9]{43}(?![A-Za-z0-9])"),
    _token("huggingface-token", "hf_", f"{_ALNUM}{{30,}}"),
    _token("groq-key", "gsk_", f"{_ALNUM}{{30,}}"),
    _token("xai-key", "xai-", f"{_ALNUM}{{40,}}"),
    _token("perplexity-key", "pplx-", f"{_ALNUM}{{40,}}"),
    _token("replicate-token", "r8_", f"{_ALNUM}{{30,}}"),
    _token("sendgrid-key", "SG.", rf"{_URL_SAFE}{{16,32}}\.{_URL_SAFE}{{16,}}"),
    _token("mailgun-key", "key-", "[a-f0-9]{32}(?![A-Za-z0-9])"),
    _token("twilio-key", "SK", "[a-f0-9]{32}(?![A-Za-z0-9])"),
    _token("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", "[a-f0-9]{40,}"),
    _token("docker-token", "dckr_pat_ dckr_oat_", f"{_URL_SAFE}{{20,}}"),
    _token("shopify-token", "shpat_ shpca_ shppa_ shpss_", "[a-fA-F0-9]{32,}"),
    _token("square-token", "sq0atp- sq0csp-", f"{_URL_SAFE}{{22,}}"),
    _token("vault-token", "hvs. hvb.", f"{_URL_SAFE}{{24,}}"),
    _token("doppler-token", "dp.pt. dp.st. dp.sa.", r"[\w.-]{39,}\w"),
    _token("databricks-token", "dapi", "[a-f0-9]{32}(?:-[0-9])?"),
    _token("linear-key", "lin_api_", f"{_ALNUM}{{30,}}"),
    _token("notion-token", "ntn_", f"{_ALNUM}{{40,}}"),
    _token("atlassian-token", "ATATT3", "[A-Za-z0-9_=-]{40,}"),
    _token("postman-key", "PMAK-", "[a-f0-9-]{40,}"),
    _token("pulumi-token", "pul-", "[a-f0-9]{40}"),
    _token("grafana-token", "glsa_ glc_", "[A-Za-z0-9_+/=]{32,}"),
    _token("sentry-token", "sntrys_ sntryu_", "[A-Za-z0-9_+/=]{40,}"),
    _token("new-relic-key", "NRAK-", "[A-Z0-9]{27}"),
    _token("sonar-token", "squ_ sqp_ sqa_", "[a-f0-9]{40}"),
    _token("buildkite-token", "bkua_", "[a-z0-9]{40,}"),
    _token("circleci-token", "CCIPAT_", r"\w{40,}"),
    _token("netlify-token", "nfp_", f"{_ALNUM}{{30,}}"),
    _token("supabase-key", "sbp_ sb_secret_", f"{_URL_SAFE}{{30,}}"),
    _token("planetscale-token", "pscale_tkn_ pscale_pw_", f"{_URL_SAFE}{{30,}}"),
    _token("tailscale-key", "tskey-", "[A-Za-z0-9-]{24,}"),
    _token("heroku-key", "HRKU-", f"{_URL_SAFE}{{30,}}"),
    _token("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    Rule("terraform-token", (".atlasv1.",), rf"{_ALNUM}{{14}}\.atlasv1\.[A-Za-z0-9_=-]{{40,}}"),
    Rule("telegram-token", (":AA",), rf"(?<![0-9])[0-9]{{8,10}}:AA{_URL_SAFE}{{32,}}"),
    Rule("slack-webhook", ("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})"),
    Rule("discord-webhook", ("/api/webhooks/",), rf"/api/webhooks/[0-9]{{15,22}}/({_URL_SAFE}{{40,}})"),
    Rule("azure-key", ("AccountKey=", "AccessKey="), r"(?:Account|SharedAccess)Key=([A-Za-z0-9+/]{30,}=*)"),
    Rule("signature", ("sig=", "Signature="), r"(?:[?&](?:sig|X-(?:Amz|Goog)-Signature)|, ?Signature)=([\w%+/=]{20,})"),
    Rule("jwt", ("eyJ",), rf"{_after('A-Za-z0-9_-')}eyJ{_URL_SAFE}{{8,}}+\.{_URL_SAFE}{{8,}}+\.{_URL_SAFE}*+"),
    # In base64, as Kubernetes holds them: the start of a private key, a database's URL, a registry's login.
    _token("private-key", "LS0tLS1CRUdJTi", r"\w{0,20}(?:UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW)[\w+/]+=*"),
    _token("database-url", "cG9zdGdyZX bXlzcWw6Ly bW9uZ29kY cmVkaXM6Ly YW1xcDovL", r"[\w+/]{20,}=*"),
    _token("registry-auth", "eyJhdXRocyI6", r"[\w+/]{20,}=*"),
    Rule("registry-auth", ('"auth"',), r'"auth"[ \t]*:[ \t]*"([A-Za-z0-9+/]{16,}=*)"'),
)

_AFTER_HEADER = r"""\\?["']?\]?[ \t]{0,8}(?:=>|[:=,])[ \t]{0,8}\[?(?:b?\\?["'])?"""
_URL_USER = r""":(?:\\?/){2}[^\s/:"'<>]{0,200}+:"""
_ARGUMENT = r"""["']?([^\s"']{3,})"""
_STRING = r"""(?:"([^"\n]{3,200}+)"|'([^'\n]{3,200}+)')"""
_WORD = rf"""(?:{_STRING}|([^\s"'|]{{3,400}}+))"""
_READS_SECRET = "(?:-stdin|sudo -S|--with-token|kinit|passphrase-fd|secret create)"
# One of them must have a session's name, or a value with a digit.
_COOKIES = (
    r"""(?=[^\r\n"']{0,400}?(?:(?i:sess|auth|token|sid)[\w.-]{0,20}=[^\s;]{6}"""
    r"""|=(?=[\w%.+/:-]{8})(?=[\d%.+/:-]{0,40}[A-Za-z])[A-Za-z_%.+/:-]{0,40}\d))([\w.-]{1,80}=[^\r\n"']{6,})"""
)

# Secrets known by where they stand. What these match is dropped if it is plainly a reference or a mask.
PLACES = (
    Rule("url-password", ("://",), r"://(?=[A-Za-z_-]{0,60}[0-9])([\w-]{20,200}+):?@\w"),
    # Digits before a slash are a port, and @sha256: is an image's digest.
    Rule(
        "url-password",
        ("://", ":\\/\\/"),
        rf"""{_URL_USER}(?![0-9]+[/?,\s\\]|[/\\])([^\s/"<>]{{1,400}}|[\w+/=]{{1,100}})@(?!sha256:)[\w\[]""",
    ),
    Rule("url-password", ("@tcp(",), r"""(?<![\w.-])[\w.-]{1,60}:([^\s"']{1,200})@tcp\("""),
    Rule("url-password", ("jdbc:oracle",), r"jdbc:oracle:\w{1,10}:\w{1,60}/([^\s@]{1,200})@"),
    # A pair whose value comes before its name.
    Rule(
        "secret",
        ('"value"',),
        r"""(?i)"value": ?"([^"\n]{1,500}+)"(?=, ?"(?:name|key)": ?"[\w.-]{0,80}(?:password|secret|token|api_?key)")""",
        is_guess=True,
    ),
    Rule("api-key", ("?key=", "&key="), r"[?&]key=(?=[A-Za-z]{0,40}[0-9])([A-Za-z0-9]{20,})"),
    Rule(
        "authorization",
        ("authorization",),
        rf"(?i)authorization{_AFTER_HEADER}(?:bearer|basic|token|digest|negotiate|apikey|bot)[ \t]+([\w.~+/=:-]{{4,}})",
    ),
    Rule(
        "authorization",
        ("authorization",),
        rf"(?i)authorization{_AFTER_HEADER}(?:[a-z-]{{3,12}} )?(?!AWS4|x-|[a-z]+\d*_[a-z]{{4,}}_)"
        rf"(?=[\w.-]{{0,40}}[0-9])([\w.~+/=-]{{12,}}+)(?!\()",
        is_guess=True,
    ),
    Rule("authorization", ("bearer ",), r"(?i)\bbearer (?=[\w.-]{0,40}[0-9])([\w.~+/-]{16,}=*)"),
    Rule("api-key", ("curl ",), r"""\bcurl [^\n]{0,300}?(?:-u|--user)[ =]?["']?([\w-]{20,200}):["'\s]"""),
    Rule("cookie", ("cookie",), rf"(?i)(?<![\w.])cookie(?![ \t=]){_AFTER_HEADER}{_COOKIES}"),
    Rule("cookie", ("curl ",), rf"""(?:-b|--cookie) ["']{_COOKIES}"""),
    Rule("api-key", ("code=", "appid="), r"[?&](?:code|appid)=([\w%+/=-]{24,})", is_guess=True),
    # Any program that is given a user and then -p.
    Rule(
        "password",
        (" -p ", " /p "),
        rf"(?i) (?:[-/]u|--user(?:name)?) [^\s-]\S{{0,100}}+ [-/]p {_WORD}",
        is_guess=True,
    ),
    Rule("password", ("pass:",), rf"-(?:[\w-]{{0,12}}pass\w{{0,4}})[ =]pass:{_WORD}"),
    # What is piped to a program that reads a secret.
    Rule(
        "password",
        ("-stdin", "sudo -s", "--with-token", "kinit", "passphrase-fd", "secret create"),
        rf"\b(?:echo|printf)(?: -n| '%s')? {_WORD} ?\|[^\n|]{{0,200}}?{_READS_SECRET}",
    ),
    Rule("password", ("chpasswd",), r"""\becho ["']?[\w.-]{1,60}:([^\n"'|]{3,200}?)["']? ?\| ?(?:sudo )?chpasswd"""),
    Rule("password", ("convertto-securestring",), rf"(?i){_STRING} ?\| ?ConvertTo-SecureString"),
    Rule("password", ("login ",), r"\b(?:machine \S{1,200}|default) login \S{1,200} password (\S{3,})"),
    Rule("password", (":5432:",), r"(?<![^\s])[\w.*-]{1,200}:5432:[\w*-]{1,60}:[\w*.-]{1,60}:(\S{3,})"),
    Rule(
        "password",
        ("snmp-server", "enable secret", "enable password", "username "),
        r"\b(?:snmp-server community|(?:enable|username \S{1,60}(?: privilege \d+)?)"
        r" (?:secret|password)(?: \d)?) (\S+)",
        is_guess=True,
    ),
    # SQL
    Rule("password", ("identified ",), rf"(?i)identified (?:with \w{{1,40}} )?by {_STRING}"),
    Rule("password", ("identified by",), r"(?i)\buser \S{1,80} identified by ([\w#$]{3,200})"),
    Rule(
        "password",
        ("password '", "password('"),
        r"(?:(?i:with|encrypted|login|(?:user|role) \w{1,60}) (?i:password) |PASSWORD[ (])'([^'\n]{3,200})'",
    ),
    # Calls whose last or third argument is a password.
    Rule(
        "password",
        ("auth", "credential", "login(", "connection("),
        rf"""(?:\bauth ?= ?|(?:Basic|Digest|Ntlm|basic_?)[Aa]uth\w{{0,10}}"""
        rf"""|(?:Network|Password|Plain|Basic)Credentials?"""
        rf"""|PasswordAuthentication|\.login|getConnection(?=\([^,\n]{{1,200}},[^,\n]{{1,100}},))"""
        rf"""\((?:[^,()\n]{{1,200}}+, ?){{1,2}}?{_STRING}(?:\.toCharArray\(\))?\)""",
    ),
    Rule("password", ("mysql", "pdo("), rf"\b(?:mysqli?_connect|mysqli|PDO)\((?:[^,()\n]{{1,200}}+, ?){{2}}{_STRING}"),
    Rule("secret", ("issecret=true",), rf"(?i)issecret=true[^\]\n]{{0,80}}]{_ARGUMENT}"),
    Rule("secret", ("::add-mask::",), rf"::add-mask::{_ARGUMENT}"),
    Rule("secret", ("sonar.login=",), r"sonar\.login=([a-f0-9]{40})"),
)

KEY_BLOCK_HINT = "PRIVATE KEY"
KEY_BLOCK_BEGIN = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
KEY_BLOCK_END = r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
KEY_BLOCK_USUAL_CHARS = 24_000  # Markers that are further apart may only be mentions.

import base64
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.errors import Error
from cc.text.secrets.finder import environment_secrets
from cc.text.secrets.redactor import Redactor, placeholders_in
from tests.support.secrets import GITHUB_TOKEN, HEX, KEY_LINES, PRIVATE_KEY, UPPER, noise

TOKENS = {
    "anthropic-key": "sk-ant-api03-" + noise(90),
    "openrouter-key": "sk-or-v1-" + noise(64, HEX),
    "openai-key": "sk-proj-" + noise(60) + "_" + noise(20),
    "api-key": "sk-" + noise(48),
    "github-token": GITHUB_TOKEN,
    "gitlab-token": "glpat-" + noise(20),
    "aws-key-id": "AKIA" + noise(16, UPPER),
    "google-key": "AIza" + noise(35),
    "google-oauth": "ya29." + noise(80),
    "slack-token": "xoxb-1234567890-" + noise(24),
    "stripe-key": "sk_live_" + noise(24),
    "npm-token": "npm_" + noise(36),
    "pypi-token": "pypi-AgEIcHlwaS5vcmc" + noise(60),
    "rubygems-key": "rubygems_" + noise(48, HEX),
    "nuget-key": "oy2" + noise(43, HEX),
    "huggingface-token": "hf_" + noise(34),
    "groq-key": "gsk_" + noise(52),
    "xai-key": "xai-" + noise(80),
    "perplexity-key": "pplx-" + noise(48),
    "replicate-token": "r8_" + noise(37),
    "sendgrid-key": f"SG.{noise(22)}.{noise(43)}",
    "mailgun-key": "key-" + noise(32, HEX),
    "twilio-key": "SK" + noise(32, HEX),
    "digitalocean-token": "dop_v1_" + noise(64, HEX),
    "docker-token": "dckr_pat_" + noise(27),
    "shopify-token": "shpat_" + noise(32, HEX),
    "square-token": "sq0atp-" + noise(22),
    "vault-token": "hvs." + noise(90),
    "doppler-token": "dp.pt." + noise(43),
    "databricks-token": "dapi" + noise(32, HEX),
    "linear-key": "lin_api_" + noise(40),
    "notion-token": "ntn_" + noise(46),
    "atlassian-token": "ATATT3" + noise(180),
    "postman-key": f"PMAK-{noise(24, HEX)}-{noise(34, HEX)}",
    "pulumi-token": "pul-" + noise(40, HEX),
    "grafana-token": "glsa_" + noise(41),
    "sentry-token": "sntryu_" + noise(64, HEX),
    "new-relic-key": "NRAK-" + noise(27, UPPER),
    "sonar-token": "squ_" + noise(40, HEX),
    "buildkite-token": "bkua_" + noise(40, HEX),
    "circleci-token": "CCIPAT_" + noise(63),
    "netlify-token": "nfp_" + noise(36),
    "supabase-key": "sbp_" + noise(40, HEX),
    "planetscale-token": "pscale_tkn_" + noise(43),
    "tailscale-key": "tskey-auth-" + noise(40),
    "heroku-key": "HRKU-" + noise(60),
    "age-key": "AGE-SECRET-KEY-1" + noise(58, UPPER),
    "terraform-token": f"{noise(14)}.atlasv1.{noise(67)}",
    "telegram-token": "123456789:AA" + noise(33),
    "jwt": f"eyJ{noise(30)}.eyJ{noise(50)}.{noise(43)}",
}


@pytest.mark.parametrize("kind", TOKENS)
@pytest.mark.parametrize("frame", ["{}", "using {} now", '"{}",', "a\\n{}\\n", "?x=1&y%3D{}&z", "日本{}語"])
def test_each_kind_of_token_is_replaced_whole(kind, frame):
    assert Redactor().redact(frame.format(TOKENS[kind])) == frame.format(f"[REDACTED:{kind}#1]")


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("postgres://app:{}@db.internal:5432/x", "hunter2"),
        ("redis://:{}@cache:6379", "p@ss!word"),
        ("https://oauth2:{}@example.com/a.git", "correct-horse"),
        ("https://{}@example.com/a.git", noise(40, HEX)),
        ("> Authorization: Bearer {}", "abcdefgh"),
        ("curl -H 'authorization: Basic {}' x", "dXNlcjpwYXNz"),
        ('{{"Authorization": "{}"}}', noise(30, HEX)),
        ("X-Api-Key: {}", noise(32, HEX)),
        ("Cookie: {}", "sid=abc123def456; theme=dark"),
        ("PASSWORD={}", "hunter2"),
        ("PASSWORD={} ./run", "swordfish"),
        ("export DB_PASSWORD='{}'", "two words"),
        ("PGPASSWORD={} psql", "s3cr3t;x"),
        ("DB_PASS={}", "letmein"),
        ("password: {}", "swordfish"),
        ("user=me password={}", "supersecret"),
        ("?token=x&password={}", "hunter2"),
        ("token=Login(password={})", "hunter22"),
        ("TOKEN={}", noise(5000)),
        ("api_key={}", "abcdefghijkl"),
        ("db.password = {}", "Tr0ub4dor&3"),
        ("password={} user=me", "letmein"),
        ('"client_secret": "{}",', noise(24)),
        ('{{\\"password\\":\\"{}\\"}}', "hunter2"),
        ("'api_key' => '{}'", noise(20, HEX)),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + noise(10)),
        ("aws_secret_access_key = {}", "/Jalr/XUtnFEMI/K7MDENG/bPxRfiCY" + noise(9)),
        ("SECRET_KEY_BASE={}", noise(64, HEX)),
        ("MY_TOKEN: {}", noise(12, HEX)),
        ("GET /x?access_token={}&page=2", noise(20)),
        ("Server=a;Password={};Pooling=true", "Xy9!abc"),
        ("Server=a;Uid=me;Pwd={};", "Xy9!abc"),
        ("//registry.example/:_authToken={}", "0a1b2c3d-1111-2222-3333-444455556666"),
        ("curl -u me:{} https://example.com", "hunter2"),
        ("mysql -u root -p{} shop", "hunter2"),
        ("docker login -u me -p {} example.com", "hunter2"),
        ("deploy --password {} --fast", "hunter22"),
        ("deploy --password={}", "swordfish"),
        ("<password>{}</password>", "hunter2"),
        ('password: str = "{}"', "hunter2"),
        ("https://hooks.slack.com/services/{}", "T0000/B0000/" + noise(24)),
        ("AccountName=a;AccountKey={};x", noise(86) + "=="),
        ("- name: DB_PASSWORD\n  value: {}", "swordfish"),
        ('{{"name": "API_TOKEN", "value": "{}"}}', noise(24)),
        ('<property name="db.password" value="{}"/>', "hunter22"),
        ("password: |\n  {}", "hunter22"),
        ("password: {}", "my_secret_pw"),
        ("Step 4/9 : ENV DB_PASSWORD {}", "hunter22"),
        ('#define API_KEY "{}"', noise(24)),
        ("define('DB_PASSWORD', '{}');", "hunter22"),
        ('headers.put("X-Api-Key", "{}");', noise(24)),
        ("[(b'authorization', b'Basic {}')]", "dXNlcjpwYXNz"),
        ("Authorization: SSWS {}", noise(24)),
        ("'Cookie': '{}'", "sessionid=" + noise(24)),
        ("password = b'{}'", "hunter22"),
        ("const apiKey = `{}`;", noise(24)),
        ('const API_KEY: &\'static str = "{}";', noise(24)),
        ('char password[] = "{}";', "hunter22"),
        ('conn.setPassword("{}");', "hunter22"),
        ('password: Some("{}")', "hunter22"),
        ("auth: {{ user: 'me', pass: '{}' }}", "hunter22"),
        ("get(url, auth=('me', '{}'))", "hunter22"),
        ("E       assert token == '{}'", noise(24)),
        ("assert password=='{}'", noise(24)),
        ("Command '['deploy', '--password', '{}']' returned 1", "hunter22"),
        ("CREATE USER app IDENTIFIED BY '{}';", "swordfish"),
        ("machine example.com\n  login me\n  password {}", "hunter22"),
        ("aws configure set aws_secret_access_key {}", noise(40)),
        ("az login --client-secret {}", noise(24)),
        ("keytool -storepass {} -list", "hunter22"),
        ("redis-cli -a {} ping", "swordfish"),
        ("+ echo {} | docker login --password-stdin", "swordfish"),
        ("::add-mask::{}", "swordfish"),
        ("tls.key: {}", base64.b64encode(PRIVATE_KEY.encode()).decode()),
        ('"secretKey": "{}"', noise(24)),
        ("Ocp-Apim-Subscription-Key: {}", noise(32, HEX)),
        ("<SecretAccessKey>{}</SecretAccessKey>", noise(40)),
        ("DB_PASSWORD_PROD={}", "hunter22"),
        ("API_KEY_STAGING={}", noise(24)),
        ("API_KEY ?= {}", noise(24)),
        ("GH_PAT={}", noise(40, HEX)),
        ("root:{}@tcp(db:3306)/shop", "hunter22"),
        ("postgres://app:{}@db/x", "ab/cd12+ef"),
        ("https://me@example.com:{}@git.example/x", "hunter22"),
        ("postgres:\\/\\/app:{}@db\\/x", "hunter22"),
        ("https://maps.example/api?key={}&x=1", noise(24)),
    ],
)
def test_a_secret_is_known_by_where_it_stands(frame, secret):
    redacted = Redactor().redact(frame.format(secret))
    (placeholder,) = placeholders_in(redacted)
    assert redacted == frame.format(placeholder)


@pytest.mark.parametrize(
    "text",
    [
        f"commit {noise(40, HEX)}",
        f"sha256:{noise(64, HEX)}",
        f"integrity sha512-{noise(86)}==",
        "request 123e4567-e89b-12d3-a456-426614174000 failed",
        f"cache_key={noise(40, HEX)}",
        f"Cache restored from key: Linux-pip-{noise(40, HEX)}",
        "SyntaxError: Unexpected token: punc (.)",
        "error: expected ';' before '}' token",
        "max_tokens=16000 token_count: 123456789",
        "PASSWORD=$DB_PASSWORD TOKEN=${{ secrets.TOKEN }} API_KEY=[secure] GH_TOKEN: ***",
        "def login(user, password: str, token=None):",
        "connect(password=password, token=self.token, secret=load_secret())",
        "password = os.environ['DB_PASSWORD']",
        "if password == expected:",
        "Invalid password: please try again",
        "PWD=/home/me/project OLDPWD=/tmp TOKEN_FILE=/run/secrets/token",
        "http://localhost:8080/users/@me git@example.com:a/b.git ssh://git@example.com:22/a",
        "pip install scikit-learn task-management-system-for-everyone disk-usage-analyzer-tool",
        "tests/test_auth.py::test_password::test_reset PASSED",
        "tests_pass=12 --- PASS: TestToken (0.00s)",
        "id-token: write",
        "Pass `verbosity=1` to see more",
        "error reading password: EOF",
        "test_reset_password: FAILED",
        "error in check_password: ValueError",
        "/src/password:12:3: error: x",
        "failed to get token: 401Unauthorized",
        'FATAL:  password authentication failed for user "app"',
        "secret 123e4567-e89b-12d3-a456-426614174000 not found",
        "{'password': ['This field is required.']}",
        'label = {password: "Enter your password"}',
        "def fetch(request, credentials=None):",
        "self.password = password",
        "password: SecretStr",
        "is_password: bool | None = None,",
        "secret_key = sha256_key",
        'log("password=" + pw + ", user=" + name)',
        "input_tokens=123456 max_tokens=DEFAULT_TOKENS PASSWORD_MIN_LENGTH=8",
        'METADATA_KEY = "pydantic-mypy-metadata"',
        "credentials: 'same-origin'",
        '"jsonwebtoken": "^9.0.2",',
        "org.example:security-password:5.1.2",
        f"uses: docker://alpine:3.8@sha256:{noise(64, HEX)}",
        f"Cache hit for restore-key: Linux-pip-{noise(40, HEX)}",
        f"gpg: key {noise(16, HEX).upper()}: imported",
        "https://registry.example:443/@scope/name http://localhost:3000/@vite/client",
        "-----BEGIN PUBLIC KEY-----\n" + KEY_LINES[0],
    ],
)
def test_what_only_looks_like_a_secret_stays(text):
    assert Redactor().redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        PRIVATE_KEY,
        PRIVATE_KEY.replace("\n", "\r\n"),
        PRIVATE_KEY.replace("\n", " "),
        json.dumps({"private_key": PRIVATE_KEY}),
        json.dumps({"pem": PRIVATE_KEY}),
        "\n".join(f"2026-01-01T10:00:00.123Z web | {line}" for line in PRIVATE_KEY.splitlines()),
        "\n".join(f'+    "{line}\\n"' for line in PRIVATE_KEY.splitlines()),
        PRIVATE_KEY.partition("\n")[2],
        PRIVATE_KEY.rpartition("\n")[0],
    ],
)
def test_no_line_of_a_private_key_survives(text):
    redacted = Redactor().redact(f"before it\n{text}\nerror: after it\n")
    assert not [line for line in KEY_LINES if line[:12] in redacted or line[-12:] in redacted]
    assert redacted.startswith("before it\n")
    assert redacted.endswith("\nerror: after it\n")


def test_one_secret_keeps_its_placeholder_and_another_gets_its_own():
    redactor, other = Redactor(), TOKENS["npm-token"]
    assert redactor.redact(f"{GITHUB_TOKEN} {other}") == "[REDACTED:github-token#1] [REDACTED:npm-token#2]"
    assert redactor.redact(other) == "[REDACTED:npm-token#2]"


def test_a_value_recognised_once_is_hidden_everywhere():
    redactor = Redactor()
    assert "hunter2024" not in redactor.redact("login with hunter2024 failed\nPASSWORD=hunter2024")
    assert redactor.redact("later: hunter2024") == "later: [REDACTED:password#1]"


def test_secret_variables_of_our_own_environment_are_hidden():
    environment = {
        "DEPLOY_TOKEN": "plain-old-words",
        "SSH_AUTH_SOCK": "/tmp/ssh/agent",
        "USER": "developer",
        "A_KEY": "1",
    }
    redactor = Redactor(environment_secrets(environment))
    assert redactor.redact(" ".join(environment.values())) == "[REDACTED:secret#1] /tmp/ssh/agent developer 1"


def test_the_environment_gives_away_passwords_in_urls_but_not_common_words():
    environment = {
        "DATABASE_URL": "postgres://app:plain-words@db/x",
        "PGPASSWORD": "postgres",
        "MAIL": "me@example.com",
    }
    assert environment_secrets(environment) == ["plain-words"]


def test_users_add_patterns():
    assert Redactor(patterns=[r"ACME-\d+"]).redact("id ACME-42.") == "id [REDACTED:custom#1]."


def test_only_a_files_own_secrets_are_put_back():
    redactor = Redactor()
    own, foreign = redactor.redact(GITHUB_TOKEN), redactor.redact(TOKENS["npm-token"])
    assert redactor.restore(f"{own} {foreign}", f"key = {GITHUB_TOKEN}") == f"{GITHUB_TOKEN} {foreign}"


def test_numbers_of_an_earlier_run_are_not_reused():
    redactor = Redactor()
    redactor.reserve("[REDACTED:password#7]")
    assert redactor.redact(GITHUB_TOKEN) == "[REDACTED:github-token#8]"


FRAGMENTS = ["password", "TOKEN", "=", ": ", '"', "'", "\n", "\r\n", " ", "://", "@", "Bearer ", "\\", "é", "hunter22"]
mixtures = st.lists(st.sampled_from([*FRAGMENTS, GITHUB_TOKEN, *PRIVATE_KEY.splitlines()]) | st.text(max_size=5)).map(
    "".join
)


@given(mixtures)
def test_redacting_keeps_lines_and_can_be_undone(text):
    redactor = Redactor()
    redacted = redactor.redact(text)
    assert redacted.count("\n") == text.count("\n")
    assert redactor.restore(redacted, text) == text


@given(mixtures, st.sampled_from(sorted(TOKENS.values())), mixtures)
def test_no_surroundings_let_a_token_through(before, token, after):
    assert token not in Redactor().redact(f"{before} {token} {after}")


@pytest.mark.parametrize("depth", [1, 2, 5])
@pytest.mark.parametrize("quote", ["'\"'\"'", "'\\''"])
@pytest.mark.parametrize(
    "line", ["DB_PASSWORD='{}' ls", "export TOKEN='{}'", "mysql -p'{}' shop", "curl -u 'kim:{}' x"]
)
def test_a_secret_is_found_inside_a_shell_s_quotes(line, quote, depth):
    text = line.format("Zk81vq22Wm")
    for _ in range(depth):
        text = "sh -c '" + text.replace("'", quote) + "'"
    assert "Zk81vq" not in Redactor().redact(f"+ {text}\n")


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD='it'\\''sZk81vq' ls",
        "DB_PASSWORD=$'Zk81vq22' ls",
        pytest.param(f"curl {'-H a:b ' * 500}-u lee:Zk81vq22 x", id="after many arguments"),
        "password: |\n  firstZk81vq\n  secondZk81vq\nuser: kim\n",
        "db:\n  password:\n    Zk81vq22\n  user: kim\n",
        'password: str = (\n    # for now\n    "firstZk81vq"\n    "secondZk81vq"\n)\nuser = "kim"\n',
        'password = \\\n    "Zk81vq22"\n',
        'API_TOKEN = """\nZk81vq22\n"""\nuser = "kim"\n',
    ],
)
def test_every_piece_of_a_value_is_hidden(text):
    shown = Redactor().redact(text)
    assert ("Zk81vq" in shown, "kim" in shown) == (False, "kim" in text)


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("USE_API_KEY", "disabled", False),
        ("REQUIRE_PASSWORD", "sometimes", False),
        ("GITHUB_TOKEN", "undefined", False),
        ("SECRET_ENV", "development", False),
        ("SECRET_REGION", "eu-west-1", False),
        ("TOKEN_TTL", "86400000", False),
        ("PASSWORD_STORE", "keychain", False),
        ("SECRET_TARGET", "production", False),
        ("DB_PASSWORD", "development", True),
        ("SECRET_KEY", "development", True),
        ("DB_PASSWORD_REPLICA", "swordfish", True),
        ("USE_PASSWORD", "hunter2024", True),
        ("SECRET_ENV", "Zk81vq22Wm7Rt", True),
    ],
)
def test_a_variable_that_only_switches_or_names_something_holds_no_secret(name, value, is_secret):
    text = f"{name}={value}\nthe word is {value} here"
    assert Redactor(environment_secrets({name: value})).redact(text).count(value) == (0 if is_secret else 2)


def test_a_pattern_that_never_ends_is_an_error(monkeypatch):
    monkeypatch.setattr("cc.text.secrets.redactor._PATTERN_SECONDS", 0.05)
    with pytest.raises(Error, match="takes too long"):
        Redactor(patterns=["(a|aa)+$"]).redact("a" * 80 + "b")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("assert 'test9Xk2...Lq8Zt' == ''", "assert '#...#' == ''"),
        ("'postgres://a...fLq8Zt@db'", "'postgres://a...#@db'"),
        ("FAILED a - assert 'bob...Xk29f...", "FAILED a - assert 'bob...#..."),
        ("FAILED a - assert 'test9X...", "FAILED a - assert '#..."),
        ("Running test... latest9... ok", "Running test... latest9... ok"),
    ],
)
def test_the_ends_of_a_shortened_secret_are_hidden(text, shown):
    assert re.sub(r"\[REDACTED.*?]", "#", Redactor(["test9Xk29fLq8Zt"]).redact(text)) == shown

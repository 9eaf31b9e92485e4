"""Secrets whose name is given by their position: in SQL, in a tuple, or in a table behind line numbers."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.text.secrets.redactor import PLACEHOLDER, Redactor
from cc.text.spool import blocks
from cc.text.spool.spool import Spool

# Each § is a password.
FORMS = [
    "INSERT INTO users (name, password) VALUES ('ann', '§');",
    "INSERT INTO users (name, password)\nVALUES ('ann', '§');",
    "insert into `users` (`password`,`name`) values ('§','ann'),('§','bob');",
    'INSERT INTO "app"."users" ("id", "password", "note")\nVALUES\n  (1, \'§\', \'a, (b\'),\n  (2, \'§\', NULL);',
    "INSERT INTO [users] (\n  [name], -- login\n  [password]\n)\nVALUES (\nN'O''Brien',\nN'§'\n), (\n'x',\n'§'\n);",
    "REPLACE INTO u (at, name, passwd) VALUES (f(1, 2), 'O\\'Brien', '§'),\n-- Bob's\n(now(), 'C:\\', '§');",
    "INSERT INTO u (note, password) VALUES ('one;\ntwo\nthree\nfour', crypt('§', gen_salt('bf'))),\n('b', $$§$$);",
    "INSERT INTO u (tags, password) VALUES (ARRAY['a', 'b'], '§') ON CONFLICT (tags, other) DO NOTHING;",
    "[SQL: INSERT INTO u (name, password) VALUES (?, ?)]\n[parameters: ('ann', '§')]\nsee ('a', 'build77x')",
    'db.execute("INSERT INTO u (name, password) VALUES (?, ?)", ("ann", "§"))',
    "COPY public.users (id, name, password) FROM stdin;\n1\tann\t§\n2\t\t§\n3\tcy\t\\N\n4\tdi\t§\n\\.\n5\tjo\tbuild77x",
    'COPY users ("password", name) FROM stdin;\n§\tann\n§\tbob\n\\.',
    'COPY users (name, password) FROM STDIN WITH (FORMAT csv);\n"a, b",§\n\\.',
    "CREATE TABLE `users` (\n  `id` int(11) NOT NULL,\n  `cost` decimal(8,2) COMMENT 'a, (b',\n  `password` text,\n"
    "  PRIMARY KEY (`id`)\n);\nLOCK TABLES `users` WRITE;\nINSERT INTO `users` VALUES (1,2.5,'§'),(2,NULL,'§');",
    "CREATE TABLE IF NOT EXISTS u(token TEXT, name TEXT);\nCREATE TABLE notes(text);\n"
    "INSERT INTO notes VALUES('build77x');\nINSERT OR REPLACE INTO U VALUES('§','build77x');",
    "CREATE UNLOGGED TABLE public.u (\n    name text, -- login, unique\n    passwd text\n);\n"
    "INSERT INTO public.u VALUES\n\t('ann', '§'),\n\t('bob', '§');\nCOPY u FROM stdin;\ncy\t§\n\\.",
    "INSERT INTO u (note, password) VALUES ('insert the value', '§'), ('b', '§');",
    'user, password = "app", "§"',
    "self.password, self.user = '§', 'app'  # for now",
    'const [user, password] = ["app", "§"];',
    "UPDATE u SET (name, password) = ('ann', '§') WHERE id = 3;",
    'user, password := "app", "§"',
    'var user, password string = "app", "§"',
    'let (user, password): (&str, &str) = ("app", "§");',
    "list($user, $password) = array('app', '§');",
    'host, password, port = f(1, 2), os.getenv("PW", "§"), 5432',
    'password, user = (\n    "§",\n    "app",\n)',
    'user, password = "app", os.getenv("DB_PASSWORD")',
    'connect(user, password="§", host="database")',
    'String user, password = "§";',
    'def load(token, kinds=("number", "string")):',
    "INSERT INTO u (name, password) VALUES (:name, :password), ($1, $2), ('ann', '${PASSWORD}');",
    "user,password,role\nann,§,admin\nbob,§,dev\ncy,§,dev",
    'secret_key: str = Field(default="§")',
    'password: SecretStr = pydantic.Field("§", alias="build77x")',
    'api_token = field(repr=False, default="§")',
    'password = models.CharField("Password", max_length=128)',
    "key,value\nhost,build77x\ndb_password,§",
    '[{"value": "§", "name": "DB_PASSWORD"}, {"value": "build77x", "name": "HOST"}]',
    '{"columns":["user","password"],"data":[["build77x","§"],[7,"§"]]}',
    'names = ["user", "password"]\nhosts = ["local", "build77x"]',
    "<tr><th>user</th><th>Password</th></tr><tr><td>build77x</td><td><code>§</code></td></tr>",
    "password;user\n§;ann\n§;bob",
]
MARGINS = {"plain": "", "cat -n": "{:6}\t", "grep -n": "{}:", "added": "+", "removed": "-"}


@pytest.mark.parametrize("prefix", ["2031-02-03T04:05:06.{0}234567Z ", "data/users.csv:{0}:"])
def test_a_table_behind_a_prefix_is_read(prefix):
    form = "".join(f"{prefix.format(at)}{row}\n" for at, row in enumerate(("user,password", "ann,§", "bob,§"), 1))
    assert masked(Redactor().redact(filled(form))) == form


def test_a_few_digits_in_a_password_column_are_hidden():
    assert masked(Redactor().redact("id,password\n1234,483920\n")) == "id,password\n1234,§\n"


def filled(form):
    """No two are alike, so that none is hidden merely because another was."""
    return re.sub("§", lambda mark: f"Zk{mark.start()}vq7Tw", form)


def masked(text):
    return re.sub(PLACEHOLDER, "§", text)


def line_by_line(text):
    with Spool.of_text(text, "in") as spool:
        numbers = range(1, spool.line_count + 1)
        return "".join(f"{line}\n" for number in numbers for _, line in spool.full_lines([number], Redactor()))


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize("form", FORMS)
def test_the_password_is_hidden_and_nothing_else(form, margin, monkeypatch):
    form = "".join(f"{MARGINS[margin].format(at)}{line}\n" for at, line in enumerate(form.split("\n"), 1))
    for text in (form, form.replace("\n", "\r\n")):
        assert masked(Redactor().redact(filled(text))) == text
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20)
    assert masked(line_by_line(filled(form))) == form


@pytest.mark.parametrize(
    "form",
    [
        " INSERT INTO u (name, password, role) VALUES (\n   'ann',\n-  '§',\n+  '§',\n   'admin'\n );\n",
        " INSERT INTO u (name, password) VALUES\n-('ann', '§');\n+('ann', '§'),\n+('bob', '§');\n",
        "@@ -8,2 +8,2 @@ COPY u (name, password) FROM stdin;\n ann\t§\n-bob\t§\n+bob\t§\n",
        "@@ -8,2 +8,2 @@ INSERT INTO u (name, password) VALUES\n   ('ann', '§'),\n+  ('bob', '§'),\n",
        ' user, password = (\n     "app",\n-    "§",\n+    "§",\n )\n',
    ],
)
def test_both_versions_of_a_changed_line_are_hidden(form):
    assert masked(Redactor().redact(filled(form))) == form


@given(st.lists(st.tuples(st.text("ab ,;()'\"\n", max_size=9), st.sampled_from([",", ",\n", "\n, "])), max_size=6))
def test_no_text_in_another_column_moves_the_password(rows):
    values = "".join("('{}', '§'){}".format(note.replace("'", "''"), joint) for note, joint in rows)
    form = f"INSERT INTO u (note, password) VALUES {values}('', '§');\n"
    assert masked(Redactor().redact(filled(form))) == form


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("INSERT INTO u (name, password) VALUES\n", "('u{0}', 'Zk81vq{0}'),\n"),
        ("CREATE TABLE u (name text, password text);\n", "INSERT INTO u VALUES ('u{0}', 'Zk81vq{0}');\n"),
        ("COPY u (name, password) FROM stdin;\n", "u{0}\tZk81vq{0}\n"),
        ("     1\tname,password\n", "{0:6}\tu{0},Zk81vq{0}\n"),
    ],
)
def test_the_last_of_many_rows_is_hidden(head, row):
    with Spool.of_text(head + "".join(map(row.format, range(7000))), "in") as spool:
        [(_, line)] = spool.full_lines([7001], Redactor())
    assert masked(line) == row.format(6999).replace("Zk81vq6999", "§").rstrip()


@pytest.mark.parametrize(
    "form",
    [
        '[{"a":1,"password": §}]',
        '{"users":[{"password":§},{"password":null}]}',
        '[[{"password":§},5]]',
        "users: [{name: ann, password: x§}]",
        "PASSWORD=§",
    ],
)
def test_brackets_after_a_bare_value_stay(form):
    secret = "ab81726]" if form.startswith("PASS") else "81726354"
    assert masked(Redactor().redact(form.replace("§", secret))) == form.replace("x§", "§")


def test_a_statement_inside_json_is_read():
    text = json.dumps({"sql": 'INSERT INTO "u" ("name", "password")\nVALUES (\'ann\', \'swordfish\')'})
    assert masked(Redactor().redact(text)) == text.replace("swordfish", "§")

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.text.command_line import join_command, redact_command
from cc.text.secrets.redactor import Redactor

SECRET = "vXq7Lm2pZr"


@pytest.mark.parametrize("layers", range(4))
@pytest.mark.parametrize(
    "line", ["TOKEN='{}' make", 'cd a && API_KEY="{}" make', "mysql -p'{}' db", "app --password '{}'", "PASSWORD={} x"]
)
def test_a_secret_is_hidden_within_any_number_of_shells_and_known_afterwards(line, layers):
    line, redactor = line.format(SECRET), Redactor()
    for _ in range(layers):
        line = join_command(["sh", "-c", line])
    assert "[REDACTED:" in (shown := redact_command(line, redactor))
    assert SECRET not in shown + redactor.redact(f"got {SECRET}")


@pytest.mark.parametrize("secret", ["plainwordsonly", "two halves9Z", "it's9Zq-Lm2p", 'say"9Zq-Lm2p'])
@pytest.mark.parametrize("words", [["DB_PASSWORD={}", "app"], ["app", "--password", "{}"], ["app", "--password={}"]])
def test_a_word_is_hidden_whole_whatever_it_holds(words, secret):
    redactor = Redactor()
    shown = redact_command(join_command([word.format(secret) for word in words]), redactor) + redactor.redact(secret)
    assert secret[:4] not in shown
    assert secret[-4:] not in shown


def test_a_default_password_is_not_hunted_in_other_text():
    redact_command("PGPASSWORD=postgres make", redactor := Redactor())
    assert redactor.redact("cannot reach postgres") == "cannot reach postgres"


@given(st.lists(st.text("ab= '\"\\$\n"), min_size=2))
def test_a_harmless_command_stays_as_it_is_and_splits_into_its_words(words):
    line = join_command(words)
    assert (redact_command(line, Redactor()), shlex.split(line)) == (line, words)

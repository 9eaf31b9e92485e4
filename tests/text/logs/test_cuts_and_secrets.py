"""A cut must never hide a secret from the redactor."""

import base64
import random

import pytest

from cc.text.logs.condense import condense
from cc.text.secrets.redactor import Redactor
from cc.text.spool.blocks import BLOCK_BYTES
from cc.text.spool.search import search_spool
from cc.text.spool.spool import Spool
from tests.text.logs.corpus import condense_text

BODY = [base64.b64encode(random.Random(seed).randbytes(48)).decode() for seed in range(40)]
KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *BODY, "-----END RSA " + "PRIVATE KEY-----\n"])
TOKEN = "ghp_" + "Zq7" * 12
FILLER = "an ordinary line of output\n"


@pytest.mark.parametrize("before", [0, BLOCK_BYTES // len(FILLER) - 20], ids=["in one block", "across two"])
def test_the_middle_of_a_key_is_still_a_key(before):
    spool = Spool.of_text(FILLER * before + KEY + "error: bad key\n" + FILLER * 3000, "in")
    [(_, line)] = spool.lines(before + 30, before + 30, Redactor())
    excerpt = condense(spool, Redactor(), chars=600)
    assert line.startswith("[REDACTED:private-key")
    assert "error: bad key" in excerpt.text
    assert not any(part in excerpt.text for part in BODY)
    assert list(search_spool(spool, BODY[28][:8].replace("+", "."), Redactor())) == []


@pytest.mark.parametrize("length", [30_000, 3_000_000])
def test_shortening_leaves_no_piece_of_a_token(length):
    with Spool.of_text(f"{TOKEN} " * (length // 41) + "\n", "in") as spool:
        shown = [condense(spool, Redactor(), chars=chars).text for chars in (300, 317)]
        shown += [line for _, line in spool.lines(1, 1, Redactor())]
    assert all("REDACTED" in text and "Zq7" not in text for text in shown)


def test_a_colour_code_does_not_disguise_a_token():
    assert "Zq7" not in condense_text(f"{TOKEN[:9]}\x1b[1m{TOKEN[9:]}\n", Redactor(), chars=100).text


@pytest.mark.parametrize("reveal", ["DB_PASSWORD=sw0rdfish42", "using postgres://app:sw0rdfish42@db/x"])
def test_a_password_stays_hidden_when_the_line_that_names_it_is_left_out(reveal):
    spool = Spool.of_text(f"{FILLER * 2000}{reveal}\n{FILLER * 5000}error: login with sw0rdfish42 refused\n", "in")
    assert "error: login with [REDACTED" in condense(spool, Redactor(), chars=200).text
    assert list(search_spool(spool, "with sw0", Redactor())) == []


def test_a_users_pattern_may_span_a_cut():
    spool = Spool.of_text(FILLER * 2000 + "<private>\n" + "classified\n" * 50 + "</private>\n" + FILLER * 2000, "in")
    [(_, line)] = spool.lines(2030, 2030, Redactor(patterns=["(?s)<private>.*?</private>"]))
    assert line.startswith("[REDACTED:custom")


def test_the_budget_holds_when_placeholders_are_longer_than_their_secrets():
    text = "".join(f"error: PASSWORD=a{number:03}\n" for number in range(300))
    excerpt = condense_text(text, Redactor(), chars=1000)
    assert "REDACTED" in excerpt.text
    assert 500 < len(excerpt.text) <= 1000

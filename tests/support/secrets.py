"""Fake secrets, put together at run time so that no scanner takes this file for a leak."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{seed}:{length}").choices(alphabet, k=length))


GITHUB_TOKEN = "ghp_" + noise(36)
KEY_LINES = [noise(64, ALNUM + "+/", seed) for seed in range(8)] + [noise(18) + "=="]
PRIVATE_KEY = "\n".join(("-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA " + "PRIVATE KEY-----"))

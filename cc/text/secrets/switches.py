"""Variables that have a secret word in their name, and only switch or describe something."""

import re

from cc.text.secrets.values import is_generated, looks_secret

_SWITCHING = "USE USES ENABLE DISABLE REQUIRE REQUIRES SKIP ALLOW HAS IS NO SHOW HIDE CHECK VERIFY VALIDATE ROTATE"
_DESCRIBING = """
    ENV ENVIRONMENT STAGE MODE ENABLED DISABLED REQUIRED PROVIDER STORE STORAGE SOURCE MANAGER ENGINE DRIVER METHOD
    STRATEGY POLICY SCHEME FORMAT ENCODING KIND SCOPE SCOPES REGION ZONE LOCATION NAMESPACE PROJECT PROFILE PREFIX
    SUFFIX LABEL ISSUER AUDIENCE HOST DOMAIN PORT USER USERNAME OWNER ROLE TTL TIMEOUT EXPIRY EXPIRES EXPIRATION
    LIFETIME INTERVAL ROTATION LENGTH SIZE LIMIT COUNT LEVEL STATUS PROMPT VAR VARIABLE
"""
_SWITCH_VALUES = "enabled disabled required optional undefined inactive automatic"
_STAGES = "development production staging testing integration localhost"
_NAME = r"[a-z]+(?:[-_.][a-z\d]{1,12})+|(?:dev|prod|stag|test)[a-z]*\d{1,2}"  # such as eu-west-1


def is_setting(name: str, value: str) -> bool:
    """As in USE_API_KEY=disabled or SECRET_ENV=development. In DB_PASSWORD, any word may be the password."""
    words = re.split("[_.-]", name.upper())
    if words[-1] in _DESCRIBING.split():
        return not looks_secret(value) or (bool(re.fullmatch(_NAME, value)) and not is_generated(value))
    if words[0] in _SWITCHING.split() and len(words) > 1:
        return bool(re.fullmatch("[A-Za-z_-]+", value)) and not looks_secret(value)
    if re.search("PASS|PW", words[-1]):
        return False
    if value.lower() in _SWITCH_VALUES.split():
        return True
    return value.lower() in _STAGES.split() and not words[-1].endswith(("KEY", "SECRET", "TOKEN"))

"""Secrets among a program's arguments. Flags that name a secret, such as --password, need no row here."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cc.text.secrets.patterns import Span
from cc.text.secrets.values import is_harmless, is_prose, looks_secret

# Programs | a word that must be among the arguments, if any | where the secret is.
#   -p     the value of this flag, whether it is attached or the next argument
#   -p+    the same, but only attached
#   -u:    the part of the value after this sign (one of : % , =)
#   2      the second argument after the required word that is no flag; $ is the last. It must look like a secret.
#   1/     the part of such an argument after the sign, up to any @
#   1!     such an argument, which need not look like a secret if it is quoted
_TABLE = """
sqlcmd osql isql bcp tsql bsqldb freebcp mssql-cli mssql-scripter | | -P
mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlpump mysqlsh mysqlshow mysqlbinlog mysqlslap | | -p+
mariadb mariadb-dump mariadb-admin mariabackup xtrabackup | | -p+
mysqladmin mariadb-admin | password | 1
mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles | | -p
cqlsh cypher-shell couchbase-cli cbq beeline mydumper myloader hdbsql rabbitmqadmin | | -p
nodetool plink pscp psftp putty | | -pw
redis-cli valkey-cli keydb-cli redis-benchmark | | -a
sqlplus sqlldr expdp impdp rman sqlcl | | 1/ 2/
rabbitmqctl | add_user change_password authenticate_user | 2
mosquitto_pub mosquitto_sub ipmitool | | -P
influx codecov | | -t
ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldapcompare ldapmodrdn ldapexop dsconf | | -w
ldappasswd | | -w -s -a
slappasswd | | -s
twine | | -p
poetry | publish | -p
poetry | config | 3
bundle | config | $:
nuget choco | push apikey delete | -k -sk --key
nuget | push setapikey | 2 1
nuget | source sources | -p
gem | push | -k
cargo vault bao snyk | login auth | 1
ngrok | authtoken add-authtoken | 1
signtool | | /p -p
azuresigntool | | -kvs -kvt
osslsigncode | | -pass
certutil pvk2pfx | | -p /p -pi -po
pk12util | | -W -K
security | create-keychain unlock-keychain | -p
security | import export | -P
security | set-key-partition-list | -k
security | add-generic-password add-internet-password | -w
altool notarytool iTMSTransporter | | -p
openssl | | -k -K -hmac
openssl | passwd | $
ssh-keygen | | -N -P
sshpass | | -p
7z 7za 7zz 7zr rar unrar | | -p+ -hp+
zip unzip | | -P
docker podman buildah skopeo nerdctl helm oras crane cosign oc az cf fly jf jfrog argocd harbor pac | login | -p
skopeo podman buildah | | --creds: --src-creds: --dest-creds:
cf | auth | 2
mc | alias host | $
gh | secret | -b --body
kubectl oc | secret | --from-literal=
az | secret | --value
aws | put-parameter | --value
pulumi | --secret | $
curl | | -u: --user: -U: --proxy-user: -E:
http https xh | | -a: --auth:
ab | | -A: -P:
etcdctl | | --user:
lftp | | -u,
ncftp ncftpget ncftpput racadm esxcli evil-winrm rdesktop vncdo | | -p
smbclient rpcclient smbget winexe net samba-tool | | -U% --user%
snmpwalk snmpget snmpset snmpbulkwalk | | -c -A -X
htpasswd mosquitto_passwd | -b -bc -cb -nb -bn -Bb -bB -nbB -Bbn -bnB -Bbc -cbB -bcB -nBb -bBc | $
useradd usermod psexec psexec64 paexec | | -p
xfreerdp wfreerdp sqlpackage | | /p /tp /sp
net | user use | 2 3
schtasks | | /rp /p
ConvertTo-SecureString | | -String 1!
"""
_ARGUMENT = r"""(?P<bare>[^\s"']*+)(?:(?P<quote>["'])(?P<quoted>[^\n]{0,500}?)(?P=quote)|["'])?"""
# Arguments go on below a line that ends in a sign of continuation, and in lists of YAML and JSON.
_COMMAND_LINE = r"(?:[^\n]|(?<=[\\`^,])\n|(?<=[\\`^,]\r)\n|\n(?=[ \t]{1,40}-))*+"
_PUNCTUATION = frozenset(("", ",", "-", "\\", "`", "^", "["))


class Command(NamedTuple):
    required: list[str]
    places: list[str]


class _Argument(NamedTuple):
    text: str
    start: int
    is_quoted: bool = False

    def tail(self, offset: int) -> "_Argument":
        return self._replace(text=self.text[offset:], start=self.start + offset)


@cache
def programs() -> dict[str, list[Command]]:
    """By name, in lower case."""
    table: dict[str, list[Command]] = {}
    for row in _TABLE.strip().splitlines():
        names, required, places = row.split("|")
        for name in names.lower().split():
            table.setdefault(name, []).append(Command(required.lower().split(), places.split()))
    return table


def argument_secrets(text: str, lowered: str, program: str) -> Iterator[Span]:
    """The secrets in each call of one program."""
    position = line_end = 0
    while (found := lowered.find(program, position)) >= 0:
        position = found + len(program)
        if lowered[found - 1 : found].isalnum():
            continue
        if name := re.compile(r"""(?:\.exe|\.cmd)?["']?,?(?=\s)""").match(lowered, position):
            if name.end() >= line_end and (line := re.compile(_COMMAND_LINE).match(text, name.end())):
                line_end = line.end()
            arguments, position = _arguments(text, name.end(), line_end)
            for command in programs()[program]:
                for secret in _secrets(command, arguments):
                    if not is_harmless(secret.text):
                        yield Span(secret.start, secret.start + len(secret.text), "password")


def _arguments(text: str, start: int, end: int) -> tuple[list[_Argument], int]:
    """Those of one command, and where it ends. An attached, quoted value stays with its flag, after a space."""
    arguments: list[_Argument] = []
    for match in re.compile(_ARGUMENT).finditer(text, start, end):
        bare = match["bare"]
        if bare in ("|", "||", "&&", ";", "#") or bare.startswith((">", "2>", "]")):
            return arguments, match.start()
        if match["quote"] and bare in _PUNCTUATION:
            arguments.append(_Argument(match["quoted"], match.start("quoted"), is_quoted=True))
        elif match["quote"]:
            arguments.append(_Argument(f"{bare} {match['quoted']}", match.start()))
        elif bare not in _PUNCTUATION:
            arguments.append(_Argument(re.sub(r"\\n.*|;$|(?<!\()\)$", "", bare), match.start()))
            if bare.endswith(";"):
                return arguments, match.end()
    return arguments, end


def _secrets(command: Command, arguments: list[_Argument]) -> Iterator[_Argument]:
    marks = [index + 1 for index, argument in enumerate(arguments) if argument.text.lower() in command.required]
    if command.required and not marks:
        return
    plain = [argument for argument in arguments[marks[0] if marks else 0 :] if not argument.text.startswith("-")]
    for place in command.places:
        spot, sign = (place[:-1], place[-1]) if place[-1] in "+:%,=/!" else (place, "")
        is_flag = spot[0] in "-/"
        by_position = plain[-1:] if spot == "$" else [] if is_flag else plain[int(spot) - 1 : int(spot)]
        for value in _flag_values(spot, arguments, attached=sign == "+") if is_flag else by_position:
            if secret := _secret_part(value, sign, is_certain=is_flag or (sign == "!" and value.is_quoted)):
                yield secret


def _flag_values(flag: str, arguments: list[_Argument], *, attached: bool) -> Iterator[_Argument]:
    for index, argument in enumerate(arguments):
        written = argument.text.lower() if flag[0] == "/" or len(flag) > 3 else argument.text
        if written == flag.lower() if len(flag) > 3 else written == flag:
            following = [] if attached else arguments[index + 1 : index + 2]
            yield from (value for value in following if value.is_quoted or not value.text.startswith("-"))
        elif written.startswith(flag) and written[len(flag) :][:1] in ("=", ":", " "):
            yield argument.tail(len(flag) + 1)
        elif written.startswith(flag) and flag[0] == "-":
            value = argument.tail(len(flag))
            # Otherwise it is a longer flag, such as -port.
            if attached or (len(flag) == 2 and looks_secret(value.text)):
                yield value


def _secret_part(value: _Argument, sign: str, *, is_certain: bool) -> _Argument | None:
    if sign not in "+!":
        if sign not in value.text or "://" in value.text:
            return None
        value = value.tail(value.text.index(sign) + 1)
    if value.text.startswith(" "):
        value = value.tail(1)
    if sign == "/":
        value = value._replace(text=value.text.rpartition("@")[0] or value.text)
    if is_certain:
        return value if value.is_quoted or not is_prose(value.text) else None
    is_other = re.match(r"[/\\]|\w+=[^=]|\S+\.(?:nupkg|sql|dll|json)$", value.text)
    return value if looks_secret(value.text) and not is_other else None

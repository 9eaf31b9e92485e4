"""Files whose name alone says that they hold credentials."""

_NAMES = frozenset(
    {
        *(".env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"),
        *("credentials", "credentials.json", "credentials.toml", "secrets.json", "secrets.yaml", "secrets.yml"),
        *("secrets.toml", "kubeconfig", ".ssh", ".aws", ".gnupg", ".kube", ".vault-token", ".dockercfg"),
    }
)
_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".tfstate", ".tfvars")
_FOLDERS = ("/.ssh/", "/.aws/", "/.gnupg/", "/.kube/", "/.docker/config.json")
_SSH_KEYS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_VARIANTS = (".env.", ".env-", ".env_", ".envrc.")
_TEMPLATES = ("example", "sample", "template", ".dist")
_COPIES = ("~", ".bak", ".backup", ".old", ".orig", ".save")


def is_secret_file(relative: str) -> bool:
    path = "/" + relative.casefold()
    name = path.rpartition("/")[2]
    if name.endswith(_COPIES):
        name = name[:-1] if name.endswith("~") else name.rpartition(".")[0]
    if name in _NAMES or name.endswith(_ENDINGS) or (name.startswith(_SSH_KEYS) and "." not in name):
        return True
    if "/." not in path:
        return False
    return (name.startswith(_VARIANTS) and not name.endswith(_TEMPLATES)) or any(part in path for part in _FOLDERS)

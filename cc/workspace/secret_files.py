"""Files whose name alone says that they hold credentials."""

_NAMES = frozenset(
    {
        *(".env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"),
        *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", ".vault-token", ".dockercfg"),
        *("credentials", "credentials.json", "credentials.toml", "secrets.json", "secrets.yaml", "secrets.yml"),
        *("secrets.toml", "kubeconfig", ".ssh", ".aws", ".gnupg", ".kube"),
    }
)
_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".tfstate", ".tfvars")
_FOLDERS = ("/.ssh/", "/.aws/", "/.gnupg/", "/.kube/", "/.docker/config.json")
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def is_secret_file(relative: str) -> bool:
    path = "/" + relative.lower()
    name = path.rpartition("/")[2]
    if name in _NAMES or name.endswith(_ENDINGS):
        return True
    if "/." not in path:
        return False
    return (name.startswith(".env.") and not name.endswith(_TEMPLATES)) or any(part in path for part in _FOLDERS)

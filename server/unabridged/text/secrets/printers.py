"""Commands and files whose bare output is a secret, so that only the call says what it is."""

from collections.abc import Iterator

from unabridged.text.secrets.mentions import names_something_else
from unabridged.text.secrets.rule import MARGIN, compiled
from unabridged.text.secrets.values import (
    is_about_secrets,
    is_evident_password,
    is_key,
    is_likely_password,
    is_password,
    is_scrambled,
    is_word_password,
)

_LONGEST_COMMAND = 2000  # Characters that are read of a command, and of each of its statements.
_LONGEST_STATEMENT = 400
_LONGEST_OUTPUT = 16384
_SHORTEST_VALUE = 6
# Nearly every call lacks all of these, and so the larger patterns are seldom compiled.
_HINTS = ("pass", "secret", "token", "key", "rand", "pw", "cred", "vault", "op ", "bw ", "decrypt", "_pat", "auth")

_NAME = r"(?i:pass(?:word|wd|phrase)?|secret|token|[_.-](?:key|pwd?|pat)|(?:api|access|master)key|credentials?)"
_NAMED = rf"{_NAME}(?:_BASE|_PROD|_B64)?(?![\w-])"
_FILE = (
    rf"(?:{_NAME}s?(?:[_-](?:file|prod))?(?:\.(?:txt|key|secret|b64))?|/run/secrets/[\w-]+|vault.?pass\w*)"
    r"(?<!/etc/passwd)(?<!pub.key)(?<!public.key)"
)
_PRINTERS = (
    rf"(?:echo|printf) .*\$\{{?(?:env:)?\w*{_NAMED}(?!:\+)",
    rf"(?:printenv|(?:heroku|dokku) config:get|git config|(?:npm|aws) config\w* get|dotenv get|jq|yq) .*{_NAMED}",
    rf"(?:terraform|tofu|terragrunt|pulumi) .*(?:output|config get) .*{_NAMED}",
    rf"(?:cat|head|tail|Get-Content|base64|gpg|sops|age) .*{_FILE}(?![\w./-])",
    rf"grep .*{_NAMED}.*\| *(?:cut|awk|sed)",
    r"(?:kubectl|oc|k) .*(?:get secrets?[ /].*(?:-o|--output|--template)|view-secret|create token)",
    r"openssl rand|pwgen|mkpasswd|wg gen(?:key|psk)|(?:rails|rake) secret|mix phx\.gen\.secret|.*key:generate --show",
    r"(?:tr|head|dd|cat|xxd) .*/dev/u?random",
    r"(?:gh|glab|fly|flyctl|heroku) auth[ :]token|oc whoami (?:-t|--show-token)|kubeadm token create",
    r"gcloud .*(?:print-(?:access|identity)-token|secrets versions access)",
    r"aws .*(?:get-login-password|get-secret-value|get-random-password|get-authorization-token|--with-decryption"
    r"|generate-db-auth-token)",
    r"az .*(?:get-access-token|keyvault secret show|keys list|credential (?:show|reset))",
    r"(?:vault|bao) (?:kv get|read|print token|token create)|(?:doppler|infisical) secrets get",
    r"op (?:read|item get)|(?:go)?pass (?:show|generate|\w+/)|bw (?:get password|generate|unlock)|lpass show",
    r"security find-\w+-password|secret-tool lookup|keyring get|ansible-vault view",
    r".*(?:print|console\.log|puts|echo|node -p)\b.*(?:token_(?:hex|urlsafe)|get_random_secret_key|generate_key"
    rf"|random_?[bB]ytes|urandom|SecureRandom|(?:environ|getenv|process\.env|ENV)(?:\.get)?\W+\w*{_NAMED})",
    rf"curl .*\| *jq .*{_NAMED}",
)
_WRAPPERS = (
    r"[\s(]*(?:\w+=\S* +|sudo +|(?:ba|z)?sh -l?c ['\"]|ssh \S+ ['\"]?|bundle exec |bin/"
    r"|(?:docker|podman|kubectl)[ -](?:compose )?exec (?:[\w./=-]+ +){1,6}?){0,4}"
)
_FILTERS = r"base64|jq|yq|tr|cut|head|tail|grep|awk|sed|tee|cat|xargs|fold|xxd|sort"
_SENT_ELSEWHERE = rf"(?<![2=-])>(?!&)|\|(?! *(?:{_FILTERS})\b)"
_STATUS = r"(?i)(?:un|not.?)?(?:set|defined|found|present)|missing|exists|success|failed|done|.*(?:Error|Exception)"


def prints_secret(command: str) -> bool:
    """Whether a statement of this shell command writes a secret to the screen."""
    command = command[:_LONGEST_COMMAND]
    if not _has_hint(command):
        return False
    for whole in compiled(r"&&|\|\||[;\n]").split(command.replace("\\\n", " ")):
        statement = whole[:_LONGEST_STATEMENT]
        if (
            _has_hint(statement)
            and not compiled(_SENT_ELSEWHERE).search(compiled(r"\{\{.*?\}\}|'[^']*'").sub("", statement))
            and compiled(rf"{_WRAPPERS}(?:{'|'.join(_PRINTERS)})").match(statement)
        ):
            return True
    return False


def holds_secret(path: str) -> bool:
    """Whether a file's name says that it holds one bare secret."""
    name = path[-_LONGEST_STATEMENT:]
    return _has_hint(name) and bool(compiled(rf"{_FILE}$").search(name))


def printed_secrets(output: str) -> Iterator[str]:
    """The secrets in the output of such a call, which may also hold errors and what other statements printed."""
    lines = [line for line in output[:_LONGEST_OUTPUT].splitlines() if line.strip()]
    for line in lines:
        row = compiled(rf"{MARGIN}(?<![+>])\s*(?P<label>.*?(?::|\s=|\s\s|\bis)\s+|[A-Za-z_]+=(?=[^=]))?").match(line)
        label, value = (row["label"] or "", line[row.end() :]) if row else ("", line)
        value = value.strip().removesuffix(",").strip("\"'")
        if len(value) >= _SHORTEST_VALUE and is_password(value) and _is_secret(value, label, len(lines) == 1):
            yield value


def _is_secret(value: str, label: str, is_alone: bool) -> bool:
    if " " in value or compiled(_STATUS).fullmatch(value) or names_something_else(label):
        return False
    if compiled(r'\s*(?:"[Vv]alue":|value\s)\s*').fullmatch(label):
        return True
    if label:
        return is_evident_password(value) or is_key(value) or (is_about_secrets(label) and is_likely_password(value))
    if is_alone:
        return not compiled(r"[{\[]\W").match(value)
    return (
        is_likely_password(value) or is_key(value) or is_scrambled(value) or ("-" in value and is_word_password(value))
    )


def _has_hint(text: str) -> bool:
    lower = text.lower()
    return any(hint in lower for hint in _HINTS)

"""What the words between a mention of a secret and a value say about that value."""

from unabridged.text.secrets.rule import compiled

REACH = 100  # Characters between the word and the start of the value.
STATED = (
    r"(?i)(?:\b(?:is|was|to|be|now|s|use|try|ist|lautet|es|est|era)|(?:^| )(?:é|è|là|это|—|-)"
    r"|[:=：是为為はが는은]|->|→)"
    r"[ *]*(?:now |still |just )?$"
)
_NAMES_SOMETHING_ELSE = (
    r"(?i)(?:\b|_|(?-i:(?=[A-Z])))(?:ids?|uuid|guid|hash(?:er)?|sha\d*|md5|commit|digest|checksum|integrity"
    r"|etag|fingerprint|file|path|name|branch|version|revision|request|trace|nonce|ssh-\w+)(?:\b|_)"
)
OBJECT_ID = r"(?!(?:live|test|prod|key|tok|api|pat|sk)_)(?:[a-z]{2,8}_)+[A-Za-z0-9]+"  # As in `call_…` and `msg_…`.


def names_something_else(gap: str) -> bool:
    """As "password hash: …" does, and "the password for the zip file is …" does not."""
    owner = compiled(r" (?:for|of|to|on) [\w .@'-]{1,60}(?: is|:) $").search(gap)
    return bool(compiled(_NAMES_SOMETHING_ELSE).search(gap[: owner.start()] if owner else gap))

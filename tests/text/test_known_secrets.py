import pytest

from unabridged.text.known_secrets import KnownSecrets
from unabridged.text.shown import shown

CHOSEN = "Vq7!" + "mär(2x"


def found_in(text):
    found = {}
    shown(text, found)
    return found


def test_a_found_value_is_masked_where_nothing_names_it():
    known = KnownSecrets(found_in(f'password = "{CHOSEN}"'))
    assert known.mask(f"é typed {CHOSEN}, twice: {CHOSEN}") == "é typed [masked:secret], twice: [masked:secret]"
    assert known.occur_in(f"a {CHOSEN}".encode())
    assert not known.occur_in(b"nothing")


@pytest.mark.parametrize("value", ["postgres", "swordfish", "12345678", "my-app", "root"])
def test_a_password_that_is_also_a_word_is_masked_only_where_it_is_named(value):
    assert shown(f"DB_PASSWORD={value}") == "DB_PASSWORD=[masked:secret]"
    assert found_in(f"DB_PASSWORD={value}") == {}


def test_the_longest_of_many_values_wins():
    known = KnownSecrets({f"v4lue#{number}": "secret" for number in range(1200)})
    assert known.mask("v4lue#1199 v4lue#1") == "[masked:secret] [masked:secret]"

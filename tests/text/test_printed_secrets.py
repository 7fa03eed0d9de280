"""Output that only its call shows to be a secret."""

import pytest

from support.logs import append, events_of, said, step
from unabridged.text.secrets.printers import holds_secret, printed_secrets, prints_secret

VALUE = "9f2c41d7" + "be03a856c1f4e97d20b3a6c8"
PRINTERS = r"""
echo "${BILLING_TOKEN}"
cd app && printenv DB_PASSWORD
docker compose exec -T api printenv SECRET_KEY_BASE
kubectl -n shop get secret db -o jsonpath='{.data.pw}' | base64 --decode; echo
kubectl get secret db -o go-template='{{.data.pw | base64decode}}'
openssl rand -hex 16
head -c 24 /dev/urandom | base64
gh auth token 2>/dev/null
gcloud auth print-access-token
gcloud secrets versions access latest --secret=db
aws --profile prod ecr get-login-password
aws ssm get-parameter --name /shop/db --with-decryption
az keyvault secret show -n db --query value -o tsv
vault kv get -field=pw secret/shop
op read op://shop/db/pw
pass show shop/db
terraform output -raw db_password
heroku config:get STRIPE_KEY -a shop
sudo cat /var/lib/jenkins/secrets/initialAdminPassword
cat ~/.vault-token
cat /run/secrets/db
grep API_KEY .env | cut -d= -f2
python3 -c "import secrets; print(secrets.token_hex(16))"
node -e "console.log(require('crypto').randomBytes(16).toString('hex'))"
curl -s https://shop.test/login | jq -r .access_token
"""
OTHERS = r"""
git rev-parse HEAD
echo $TOKEN_URL
echo ${#API_KEY}
echo "${API_KEY:+present}"
echo $PWD
echo $API_KEY | sha256sum
TOKEN=$(gh auth token)
openssl rand -hex 16 > key.txt
aws ecr get-login-password | docker login --password-stdin registry.test
kubectl get secrets
cat src/token.py
cat /etc/passwd
grep -rn "openssl rand" docs
terraform output -raw key_id
"""


@pytest.mark.parametrize("command", (PRINTERS + OTHERS).replace("\n\n", "\n").strip().splitlines())
def test_a_command_is_known_to_print_a_secret_or_not(command):
    assert prints_secret(command) == (command in PRINTERS.splitlines())


def test_a_file_is_known_by_its_name():
    paths = ["/a/db_password.txt", "/a/token", "/a/master.key", "/a/token.ts", "/a/monkey", "/a/public.key"]
    assert list(filter(holds_secret, paths)) == paths[:3]


@pytest.mark.parametrize(
    ("output", "secrets"),
    [
        ("otter-plum-canyon\n", ["otter-plum-canyon"]),
        (f"     1\t{VALUE}\n", [VALUE]),
        (f"+{VALUE}=\n", [f"+{VALUE}="]),
        (f"README.md\nsrc\n{VALUE}\n", [VALUE]),
        (f"New value: {VALUE}", [VALUE]),
        ('{\n  "Name": "/shop/db",\n  "Value": "otterplum",\n  "Type": "SecureString"\n}', ["otterplum"]),
        ('Error from server (NotFound): secrets "db" not found', []),
        ("cat: token: No such file or directory", []),
        (f"request_id: {VALUE}", []),
        ("missing", []),
    ],
)
def test_only_the_secrets_of_such_output_are_taken(output, secrets):
    assert list(printed_secrets(output)) == secrets


async def test_a_printed_secret_is_masked_throughout_though_its_result_is_imported_later(library, home):
    call, result = step("Bash", {"command": "echo $SHOP_API_KEY"}, VALUE)
    await library.import_log(append(home / "s1.jsonl", said("user", f"Is it {VALUE}?"), call))
    handle = await library.import_log(append(home / "s1.jsonl", result))
    for _ in range(2):
        texts = [event.text for event in await events_of(library, handle)]
        assert texts[::2] == ["Is it [masked:secret]?", "[masked:secret]"]
        assert (await library.check_archive(rebuild_all=True)).faults == []
    assert await library.read_raw(f"{handle}#3") == {3: VALUE}

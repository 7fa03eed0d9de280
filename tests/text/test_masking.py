import re

import pytest

from unabridged.text.masking import mask_secrets

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb1Yd5Fg0Js7Ua2E"
JWT = ".".join(["eyJ" + "hbGciOiJIUzI1NiJ9", "eyJ" + "zdWIiOiIxMjMifQ", RANDOM])
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("secret", "label"),
    [
        ("ghp_" + RANDOM, "github-token"),
        ("github_pat_11A_" + RANDOM, "github-token"),
        ("glpat-" + RANDOM[:20], "gitlab-token"),
        ("sk-ant-api03-" + RANDOM, "anthropic-key"),
        ("sk-proj-" + RANDOM, "api-key"),
        ("sk-" + "a" * 48, "api-key"),
        ("hf_" + RANDOM, "api-key"),
        ("sk_live_" + RANDOM, "stripe-key"),
        ("xoxb-1234-5678-" + RANDOM, "slack-token"),
        ("AIza" + RANDOM, "google-key"),
        ("npm_" + RANDOM, "package-token"),
        (f"SG.{RANDOM[:22]}.{RANDOM}", "sendgrid-key"),
        ("AKIA" + RANDOM[:16].upper(), "aws-key"),
        (JWT, "jwt"),
    ],
)
@pytest.mark.parametrize(
    "place", ["use {} here", "密钥是{}。", "TOKEN={}", r'"first\n{}"', "Bearer {}", "https://x:{}@host/"]
)
def test_a_key_is_masked_and_named_wherever_it_stands(secret, label, place):
    assert mask_secrets(place.format(secret)) == place.format(f"[masked:{label}]")


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("postgres://app:%s@db:5432/shop", "s3cr@t!"),
        ("redis://:%s@cache", "swordfish"),
        ('password = "%s"', "hunter2"),
        ("password = %s", "hunter2"),
        ("password = '%s'", "correct horse battery staple"),
        ('password: str = "%s"', "swordfish"),
        ('dbPassword := "%s"', "swordfish"),
        ("export DB_PASSWORD=%s && run", "swordfish"),
        ("DB_PASSWORD=%s", "SuperSecretPassword"),
        ("DB_PASSWORD=%s", "my_secret_pw"),
        ("DB_PASSWORD=%s", "Tr0ub4dor&3"),
        ("DB_PASSWORD=%s", "winter.Is.c0ming"),
        ("DB_PASSWORD=%s", "pässwörd99"),
        ("login with password=%s, then retry", "SuperSecret123"),
        ("  POSTGRES_PASSWORD: %s\n", "postgres"),
        ("  password: %s\n", "swordfish"),
        ("Server=db;Pwd=%s;", "P@ssw0rd"),
        ('{"api_key": "%s"}', RANDOM),
        (r"{\"client_secret\":\"%s\"}", RANDOM),
        ('os.environ["API_TOKEN"] = "%s"', RANDOM),
        ("aws_secret_access_key = %s", "wJ/" + RANDOM),
        ("https://host/x?access_token=%s&page=2", RANDOM),
        ("//registry.example.com/:_authToken=%s", RANDOM),
        ("X-Api-Key: %s", RANDOM),
        ("Authorization: Bearer %s", RANDOM),
        ('"Authorization": "Basic %s"', "dXNlcjpwYXNz"),
        ("login --password %s --verbose", "swordfish"),
        ("login --api-key=%s", RANDOM),
        ("curl -u admin:%s https://host", "swordfish"),
        ("mysql -u root -p%s shop", "swordfish"),
        ("https://hooks.slack.com/services/%s", "T01/B02/" + RANDOM),
        (f"{BEGIN}\n%s\n{END}\nafter", f"{RANDOM}\n{RANDOM}\nAb3="),
        (rf'"{BEGIN}\n%s\n{END}\n"', rf"{RANDOM}\n{RANDOM}\nAb3="),
        (f"  1→{BEGIN}\n  2→%s\n  4→{END}", f"{RANDOM}\n  3→{RANDOM}"),
        (f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n%s\n[output cut]", f"{RANDOM}\n{RANDOM}"),
    ],
)
def test_only_the_secret_is_replaced(place, secret):
    masked = mask_secrets(place % secret)
    assert re.sub(r"\[masked:[a-z-]+\]", "%s", masked) == place
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "password = get_password()",
        "password = new_password",
        "connect(user=user, password=password)",
        "    password=password\n",
        "connect(password=args.password)",
        "password = os.environ['DB_PASSWORD']",
        "const token = process.env.GITHUB_TOKEN;",
        "def login(password: str, token: Optional[str] = None):",
        "  password: string;",
        "  password: SecretStr\n",
        "    token: CancellationToken,",
        "    cancellationToken: vscode.CancellationToken",
        "if password == other:",
        "max_tokens=4096",
        "max_token=4096",
        'token = "identifier"',
        "id-token: write",
        "API_KEY=your-api-key-here",
        "API_KEY=<key>",
        "API_KEY=$OTHER_KEY",
        "API_KEY=sk-...",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        ': "${APP_PASSWORD:?Set it first}"',
        'password: "Password is required"',
        'input("Password: ") + input("Name: ")',
        'ENV_TOKEN = "GITHUB_TOKEN"',
        'PASSWORD = "password"',
        "postgres://user:${PASSWORD}@db/shop",
        "Authorization: Bearer $TOKEN",
        "Bearer authentication is used",
        "docker run -u node:node image",
        "docker login --password-stdin",
        "pass the --password flag",
        "PWD=/home/dev/shop",
        "test_pass: 120",
        "Enter the password: then press return",
        "task-queue-worker-configuration-2024 and sk-learn-compatible-estimators",
        f'if line == "{BEGIN}":',
    ],
)
def test_ordinary_code_and_placeholders_are_left_alone(text):
    assert mask_secrets(text) == text


def test_a_secret_inside_harmless_code_is_still_found():
    assert mask_secrets(f"token = wrap(ghp_{RANDOM})") == "token = wrap([masked:github-token])"


@pytest.mark.parametrize("text", ["パスワード=Xk29sLq0vPz", "password: $Xk29sLq0vPz!"])
def test_a_password_in_japanese_or_with_a_dollar_sign_is_masked(text):
    assert "Xk29" not in mask_secrets(text)

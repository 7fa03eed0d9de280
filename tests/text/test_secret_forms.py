"""Made-up secrets in the forms that they ordinarily take. `§` marks the place, and the whole value must go."""

import json
import random
import re
import string

import pytest

from unabridged.text.masking import find_secrets, mask_secrets


def made_up(alphabet, length, seed):
    return "".join(random.Random(seed).choices(alphabet, k=length))


ALPHANUMERIC = string.ascii_letters + string.digits
PASSWORDS = [
    "Vx7qMk29" + "TrwLp4Zd",
    "Maple" + "Lantern4821",
    "k9#Qw!" + "2z@Lp$7",
    "Summer" + "2031!",
    "t1ger&" + "L1ly^88",
]
KEYS = [made_up(ALPHANUMERIC, 40, 1), made_up("0123456789abcdef", 32, 2), made_up(ALPHANUMERIC + "+/", 43, 3) + "="]

PASSWORD_FORMS = r"""
DB_PASSWORD=§
docker run -e MYSQL_ROOT_PASSWORD=§ -d mysql
PGPASSWORD=§ psql shop
ENV DB_PASSWORD §
DB_PASSWORD_PROD=§
      - "SMTP_PASS=§"
spring.datasource.password=§
password = §
.env:3:DB_PASSWORD=§
+  password: §
password: ${DB_PASSWORD:-§}
password: |⏎  §⏎user: app
"password":⏎    "§",
machine example.test login deploy password §
machine example.test⏎  login deploy⏎  password §
db.example.test:5432:shop:deploy:§
*:*:*:deploy:§
- name: DB_PASSWORD⏎  value: §
    12→- name: DB_PASSWORD⏎    13→  value: "§"
{"name": "DB_PASSWORD", "value": "§"}
ParameterKey=DBPassword,ParameterValue=§
variable "db_password" {⏎  type = string⏎  default = "§"⏎}
apiVersion: v1⏎stringData:⏎  db: §⏎kind: Secret⏎metadata:⏎  name: shop
{"kind": "Secret", "data": {"db": "§"}}
<password>§</password>
kind: Secret⏎stringData:⏎  notes: |⏎    §⏎  db: §⏎type: Opaque
cy.get('[name=password]').type('§')
[smtp.test]:587 bob@x.test:§
<add key="ClearTextPassword" value="§" />
<property name="connection.password">§</property>
<user username="tom" password="§"/>
define('DB_PASSWORD', '§');
os.getenv("DB_PASSWORD", "§")
process.env.DB_PASSWORD || '§'
source.setPassword("§");
requests.get(url, auth=("admin", "§"))
DriverManager.getConnection(url, "app", "§");
smtp.login("me@example.test", "§")
$db_pass = '§';
deploy:§@tcp(db:3306)/shop
postgres://app:§@db:5432/shop
jdbc:oracle:thin:scott/§@db:1521/shop
jdbc:mysql://db/shop?user=app&password=§&useSSL=true
Server=db;User Id=sa;Password=§;Encrypt=true
host=db user=app password=§ dbname=shop
curl -su admin:§ https://example.test
curl --user 'admin:§' https://example.test
mysql -h db -u root -p'§' shop
mongosh -u app -p § shop
sqlcmd -S db -U sa -P '§'
redis-cli -h cache -a § ping
ldapsearch -x -D cn=admin -w § -b dc=shop
keytool -list -storepass § -keystore a.jks
openssl pkcs12 -export -passout pass:§
htpasswd -bc .htpasswd admin §
echo '§' | docker login -u app --password-stdin
echo "root:§" | chpasswd
ConvertTo-SecureString "§" -AsPlainText
kubectl create secret generic db --from-literal=password=§
az keyvault secret set --name db-password --value §
requirepass §
psk="§"
CREATE USER app WITH PASSWORD '§';
create user 'app'@'%' identified by '§';
INSERT INTO users (name, password) VALUES ('tom', '§');
| user | password |⏎|---|---|⏎| tom | § |
| Password | § |
name,password,role⏎tom,§,admin
USER    PASSWORD⏎tom     §
**Password:** `§`
db_password: §
ansible_become_pass: §
password "§"
password: '§',
:password => "§",
"Password": "§"
$password = "§";
String dbPassword = "§";
const DB_PASS: &str = "§";
#define WIFI_PASSWORD "§"
const char* password = "§";
val password = "§"
Password: "§",
set DB_PASSWORD=§
$env:DB_PASSWORD = "§"
setx DB_PASSWORD §
set -x DB_PASSWORD §
heroku config:set DB_PASSWORD=§ -a app
helm install db --set auth.rootPassword=§ chart
java -Ddb.password=§ -jar a.jar
wget --http-password=§ http://x.test
smbclient //h/s -U bob%§
mount -t cifs //h/s /m -o username=bob,password=§,vers=3
nmcli dev wifi connect Home password §
sshpass -p '§' ssh a@b
zip -P § a.zip b
net use Z: \\h\s /user:bob §
lftp -u bob,§ ftp.test
ALTER ROLE app PASSWORD '§';
alter user app password '§';
UPDATE users SET password = '§' WHERE id=1;
SET PASSWORD FOR 'a'@'h' = '§';
db.createUser({user:"a", pwd:"§", roles:[]})
storePassword '§'
auth_pass §
user admin insecure-password §
snmp-server community § RO
enable secret §
sasl.jaas.config=x.PlainLoginModule required username="a" password="§";
amqp://guest:§@mq:5672/
mongodb+srv://a:§@c.mongodb.net/db?retryWrites=true
<Password>§</Password>
<input type="password" name="pw" value="§">
await page.fill('#password', '§');
curl -d "username=a&password=§" http://x.test
curl -d '{"user":"a","password":"§"}' http://x.test
DB_PASSWORD      §
Password: §
Username: bob⏎Password: §⏎
user: bob pass: §
pw is §
my password's §
the root pw: §
ssh in as deploy, pass §
login: bob / §
The admin login is bob@x.test / §
You can use § for the db password
password for bob: §
Temporary password generated for root@localhost: §
the passphrase is "§"
Our wifi password is §, don't share
Set the postgres password to § and restart
Mein Passwort ist §.
la password è §
パスワード：§
密码 §
账号admin，密码§
пароль §
mật khẩu là §
password: >-⏎  §
PASSWORD = (⏎    "§"⏎)
INFO connecting user=a password=§ host=b
DbConfig(user='a', password='§')
Config{User:a Password:§ Host:b}
"password" = "§"
credentials = ("bob", "§")
new NetworkCredential("bob", "§")
JWT_SECRET=§
client_secret: §
secret: "§"
the secret is §
jwt.sign(payload, '§')
app.secret_key = '§'
bcrypt.hash('§', 10)
-  DB_PASSWORD: "§"
config/db.yml-12-  password: §
echo "DB_PASSWORD=§" >> .env
- DB_PASSWORD=§
["DB_PASSWORD=§","A=b"]
The password for the staging database is § so use that.
the password for the zip file is §
- --password⏎- §
- value: §⏎  name: DB_PASSWORD
DB_PASSWORD:⏎  value: §
"db_password": {⏎  "sensitive": true,⏎  "value": "§"⏎}
UID=sa;PWD=§;
xfreerdp /u:bob /p:§ /v:host
User.objects.create_user('bob', 'bob@example.test', '§')
I changed the password to §.
log in as admin with password § and look around
use § as the password
Log in with admin / § please
creds: admin:§
Here is the password:⏎§
Das Passwort für den Server lautet § und gilt bis morgen.
La contraseña de la base es §
Le mot de passe est § merci
A senha do banco é §
Пароль от базы: §
数据库密码是§，请连接
パスワードは§です
비밀번호는 § 입니다
"""
KEY_FORMS = r"""
MAILER_KEY=§
     7→const apiKey =⏎     8→  "§";
Here is my API key: § - use it.
my token for the staging server is §
use this api key for the weather service §
aws configure set aws_secret_access_key §
curl -H "X-Auth-Token: §" https://example.test
Authorization: §
headers.set("Authorization", "Token §")
Set-Cookie: sid=§; HttpOnly
Cookie: theme=dark; shop=§; lang=en
https://example.test/map?key=§&z=2
<key>APIKey</key>⏎<string>§</string>
- name: API_TOKEN⏎  value: §
client-key-data: §
service,api_key⏎maps,§
api_key: §
apikey=§
DD_API_KEY=§
token: §
key: §
key = "§"
"key": "§",
Ocp-Apim-Subscription-Key: §
PRIVATE-TOKEN: §
X-Vault-Token: §
Authorization: Bearer §
oauth_token: §
AccountKey=§;EndpointSuffix=core
"SecretAccessKey": "§",
aws_session_token = §
new Client({ apiKey: '§' })
client = OpenWeather(api_key="§")
conn.setRequestProperty("x-api-key", "§");
req.Header.Set("X-API-Key", "§")
proxy_set_header X-Api-Key §;
https://x.test/a?token=§
https://x.test/a?appid=§&q=1
https://oauth2:§@git.test/a.git
Your new token:⏎§
token                §
Unseal Key 1: §
the key is §
here's the key for staging: §
use the token § for the deploy
§ is my api key
Der API-Schlüssel lautet §
mi clave de API es §
APIキーは§です
мой токен §
PrivateKey = §
kubeadm join h:6443 --token §
ngrok config add-authtoken §
vault kv put secret/a api_key=§
gh secret set DEPLOY --body "§"
<ApiKey>§</ApiKey>
<string name="maps_api_key">§</string>
<meta-data android:name="com.x.API_KEY" android:value="§"/>
| Stripe | API key | § |
SECRET_KEY_BASE=§
define('AUTH_SALT', '§');
_auth=§
Cookie: session=§
document.cookie = "token=§"
localStorage.setItem('token', '§')
secure: §
API_TOKEN_GITHUB=§
tokens = ["§"]
JSESSIONID=§
New token for the bot (expires 2031-01-01): §
Cookie: cookie_consent=1; sid=§
deploy --token § --yes
我的密钥是 §
"""
HARMLESS = r"""
password = models.CharField(max_length=128)
password = Column(String(128), nullable=False)
password: z.string().min(8).max(128),
log in with password authentication disabled
login with username / password
set the password to something longer
the password is case-sensitive and long
docker run -v $PWD:/app shop
docker run -v "$PWD:/src" shop
existingSecret: redis-auth-v2
docker run -u 1000:1000 -p 8080:80 shop
mkdir -p Build2024/out
The password is hashed with argon2id and stored in users_v2.
The password is incorrect.
Password: must be at least 8 characters
the password reset in commit 3f9a2c71d is in auth/reset2.py
PASSWORD_MIN_LENGTH=12
PASSWORD_FILE=/run/secrets/db1
PASSWORD=os.getenv("DB_PASSWORD")
DB_PASSWORD=$(cat file)
STORAGE_KEY = "shop-settings-v2"
process.env.QUEUE_KEY || "orders2024"
var bucketKey = []byte("customers")
const secret = Buffer.from(encoded, "base64")
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db-v2
password:⏎  minLength: 12
kind: ConfigMap⏎data:⏎  mode: fast2go
fields = ["password", "email"]
"session_id": "0b9f6c1e-52a7-4d38-9e41-7a2c5d8f3b60"
http://localhost:3000/users/@me
src/a.py:1234:def:name:other words
"""


def lines(forms):
    return [line.replace("⏎", "\n") for line in forms.strip().splitlines()]


def places(text):
    return re.sub(r"\[masked:[a-z-]+\]", "§", mask_secrets(text))


@pytest.mark.parametrize(
    ("form", "values"),
    [*((form, PASSWORDS) for form in lines(PASSWORD_FORMS)), *((form, KEYS) for form in lines(KEY_FORMS))],
)
def test_the_whole_value_goes_and_nothing_else(form, values):
    for value in values:
        masked = mask_secrets(form.replace("§", value))
        assert places(form.replace("§", value)) == form
        assert mask_secrets(masked) == masked


@pytest.mark.parametrize("form", lines(PASSWORD_FORMS) + lines(KEY_FORMS))
def test_a_form_quoted_in_json_is_masked_too(form):
    text = json.dumps({"output": form.replace("§", KEYS[0]) + "\ndone"}, ensure_ascii=False)
    assert places(text) == text.replace(KEYS[0], "§")


@pytest.mark.parametrize("form", ["DB_PASSWORD=§\nPORT=1", "  password: §\n", '{"password": "§"}', "password = §\n"])
def test_generated_passwords_with_any_punctuation_go_whole(form):
    values = [made_up(ALPHANUMERIC + "!#$%&()*+,-./:;<=>?@[]^_{|}~", 16, seed) for seed in range(500)]
    shown = [value for value in values if len(places(form.replace("§", value))) > len(form) + 1]
    assert len(shown) <= 5, shown


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("DB_PASSWORD=§\nPORT=1", "plum river lamp 42"),
        ('var jwtKey = []byte("§")', "otterplum" + "204"),
        ('const secret = Buffer.from("§", "utf8")', "otterplum" + "204"),
        ('hmac_key = b"§"', "otterplum" + "204"),
        ('byte[] jwtKey = "§".getBytes();', "otterplum" + "204"),
        ('var signingKey = Encoding.UTF8.GetBytes("§");', "otterplum" + "204"),
        ("process.env.JWT_SECRET || '§'", "otterplum" + "204"),
        ("process.env.SECRET_KEY ?? '§'", "otterplum" + "204"),
        ('os.getenv("API_TOKEN", "§")', "otterplum" + "204"),
        ('var jwtKey = []byte("§")', "otter_plum_lamp"),
        ("  passphrase: § # old", "plum river lamp"),
        ('the wifi password is "§"', "plum river lamp"),
        ("the password is § for now", "plum-river-lamp"),
        ("the password is §.", "swordfish"),
        ("SECRET_KEY = '§'", "django-insecure-" + "k(2$v=x!9)q#w+7z^m%4&c*b@1n_8r"),
    ],
)
def test_a_value_of_words_or_of_symbols_goes_whole(form, value):
    assert places(form.replace("§", value)) == form


@pytest.mark.parametrize(
    "margin", ["site.key:{}:", "site.key-{}-", "certs/site.key:", "{:6}\t", "+", "-", "    ", "# "]
)
def test_a_private_key_goes_whole_behind_any_margin(margin):
    body = [made_up(ALPHANUMERIC, 64, seed) for seed in range(3)] + ["Qz4x9w=="]
    rows = ["-----BEGIN PRIVATE" + " KEY-----", *body, "-----END PRIVATE" + " KEY-----"]
    masked = mask_secrets("\n".join(margin.format(number) + row for number, row in enumerate(rows, 1)))
    assert not any(row[2:8] in masked for row in body)
    assert rows[-1] in masked


@pytest.mark.parametrize(
    "prefix",
    ["glcbt-", "dp.pt.", "pscale_pw_", "sq0atp-", "pnu_", "glc_", "HRKU-AA", "ops_eyJ", "abc8Q~", "tskey-auth-", "re_"],
)
def test_a_providers_key_needs_no_name(prefix):
    assert places(f"try {prefix}{KEYS[0][:36]} now") == "try § now"


@pytest.mark.parametrize("text", lines(HARMLESS))
def test_what_only_looks_like_a_secret_is_shown(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("shape", ["xkeysib-{0}{0}-Ab3dEf7hIj1lMn5p", "FLWSECK_TEST-{0}-X"])
def test_a_providers_key_of_several_parts_goes_whole(shape):
    assert places(f"try {shape.format(KEYS[1])} now") == "try § now"


@pytest.mark.parametrize("value", ["otterplum", "otter-plum-canyon", "otter_plum47", "7+Qz&" + "x9?Lm2"])
@pytest.mark.parametrize(
    "form",
    [
        "ssh in as ci with password § and look",
        "change the admin password to § please",
        "login is admin / §",
        "The test account is qa@shop.test / §.",
        "creds: admin:§",
        "pw: §",
        "use § as the password",
        "page.fill('#password', '§')",
        "page.getByLabel('Password').fill('§')",
        "fill_in 'Password', with: '§'",
        "conf/a.ini:3:db_pass = §",
        "password    §\nusername    app",
        "| user | password |\n|--|--|\n| bob | § |",
        "curl -u 'admin:§' shop.test",
        "mysql --password=§ shop",
        "$password = '§';",
        "HTTPBasicAuth('bob', '§')",
        "setx DB_PASSWORD §",
    ],
)
def test_plain_words_are_a_password_where_one_is_handed_over(form, value):
    assert places(form.replace("§", value)) == form


@pytest.mark.parametrize("name", ["X-Amz-Signature", "X-Goog-Signature", "Signature", "sig"])
def test_a_signed_url_loses_its_signature(name):
    assert places(f"https://a.test/f?e=60&{name}={KEYS[1]}&v=2") == f"https://a.test/f?e=60&{name}=§&v=2"


def test_a_connection_string_may_put_its_password_in_braces():
    assert places(f"UID=sa;PWD={{{PASSWORDS[1]}}};") == "UID=sa;PWD=§;"


def test_cut_and_spliced_forms_give_spans_that_are_in_order_and_not_empty():
    pick = random.Random(0)
    forms = [form.replace("§", pick.choice(PASSWORDS + KEYS)) for form in lines(PASSWORD_FORMS) + lines(KEY_FORMS)]
    for _ in range(3000):
        text = "".join(
            form[pick.randrange(8) : pick.randrange(80)] + pick.choice('\n ,|"\\') for form in pick.sample(forms, 3)
        )
        edges = [0, *(edge for secret in find_secrets(text) for edge in (secret.start, secret.end - 1)), len(text) - 1]
        assert edges == sorted(edges), text

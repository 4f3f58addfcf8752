import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pair.privacy.cleaning import mask_for_output
from pair.privacy.masking import MASK, mask

# Each secret is between « and ». A ¶ is a line break.
SECRETS = r"""
export API_TOKEN=«abc» && make deploy
PGPASSWORD=«postgres» psql -h db
DB_PASSWORD_PROD=«s3cr,et!x» ./run
AWS_SECRET_ACCESS_KEY=«wJalrXUtnFEMI/K7MDENG/bPxRfiCY»
aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCY»
STRIPE_KEY='«two words»'
STRIPE_KEY = "«tok_live_abcdef»"
password: "«hunter two»"
  password: «swordfish»
  password: «correct horse battery» # old
password = «hunter2»
{"user": "ann", "apiKey": "«a\"b»", "n": 1}
{\"client_secret\": \"«abcdef»\"}
os.environ["GITHUB_TOKEN"] = "«abcdef»"
monkeypatch.setenv("API_KEY", "«abcdef»")
password: str = "«hunter2»"
token := "«abcdef»"
'password' => '«hunter2»',
connect(host="db", password="«x y»", port=1)
host=db password=«swordfish» dbname=x
Server=db;Pwd=«swordfish»;Database=x
<password>«swordfish»</password>
ENV API_TOKEN «abcdef»
set -gx API_TOKEN «abcdef»
//registry.example/:_authToken=«abc-123-def»
deploy --password «swordfish» --verbose
deploy --token=«abcdef» --verbose
["deploy", "--api-key", "«abcdef»"]
curl -u ann:«swordfish» https://example.com
curl -sSu 'ann:«swordfish»' https://example.com
mysql -u root -p«swordfish» shop
docker login -u ann -p «swordfish» example.com
sshpass -p «swordfish» ssh host
redis-cli -a «swordfish» ping
curl -H "Authorization: Bearer «abcdef»" https://example.com
Authorization: Basic «YW5uOnB3»
curl -H 'x-api-key: «abc123def456»' example.com
Cookie: «sid=abc; theme=dark»
postgres://ann:«p@ss/w0rd»@db:5432/shop
redis://:«swordfish»@cache
https://example.com/a?access_token=«abcdef»&page=2
https://example.com/a?page=2&sig=«abc%2Fdef»
ALTER USER ann WITH PASSWORD '«swordfish»';
my password is «hunter2x», I think
the password is «swordfish».
Password for db: «hunter2x»
curl -H "x-api-key: «abcdefgh»" example.com
  API_TOKEN: «abcdef»
api_key: «abcdefgh»
the API key for staging is «9f8e7d6c5b4a».
API_KEY_OPENAI=«0f3a9c27d1b84e65» ./run
TOKEN_GITHUB="«a1b2c3d4e5f6»"
API_KEYS=«a1b2c3d4e5f6,f6e5d4c3b2a1»
API_TOKEN+=«abc123»
set --export API_TOKEN «abcdef»
#define API_KEY "«abcdef»"
char password[] = "«swordfish»";
static API_KEY: &'static str = "«abcdef»";
const apiKey string = "«abcdef»"
define('DB_PASSWORD', '«swordfish»');
root:«swordfish»@tcp(db:3306)/shop
jdbc:oracle:thin:ann/«swordfish»@db:1521
Authorization: Api-Key «abcdef»
keytool -list -storepass «swordfish»
ldapsearch -D cn=ann -w «swordfish»
sqlcmd -U sa -P «swordfish»
http -a ann:«swordfish» example.com
gh secret set DEPLOY --body «swordfish»
echo «swordfish» | docker login -u ann --password-stdin
echo "«sword fish»" | sudo -S ls
use token «h7Kq2Vx9Lp4Rt8Wz» for it
{"name": "API_TOKEN", "value": "«h7Kq2Vx9Lp4Rt8Wz»"}
user.setPassword("«h7Kq2Vx9Lp4Rt8Wz»")
MAPS_KEY = "«9f8e7d6c5b4a3928»"
openai_key = "«9f8e7d6c5b4a3928»"
password: ${DB_PASSWORD:«swordfish»}
POSTGRES_PASSWORD: «SuperSecret»
mysql -e "select a || b" -p«swordfish»
- name: DB_PASSWORD¶  value: «Summer2024!»
{"name": "DB_PASSWORD", "value": "«swordfish»"}
<add key="ApiKey" value="«abcdef»" />
<property name="db.password">«swordfish»</property>
password: |¶  «swordfish»
api_key:¶  «9f8e7d6c5b4a3928»
API_KEY = (¶    "«abcdef»"¶)
+password = «swordfish»
+  - password: «correct horse battery»
conf/app.ini:3:password = «swordfish» ; live
helm install shop --set db.password=«swordfish»,a=b
Settings(password=«hunter2», host=db)
USER=ann PASS=«swordfish» ./run
DB_PASSWORD = "«1234»"
mysql_pass: «swordfish»
const pw = process.env.DB_PASSWORD || "«swordfish»";
os.getenv("DB_PASSWORD", default="«swordfish»")
props.setProperty("db.password", "«swordfish»");
if password == "«swordfish»":
let password = String::from("«swordfish»");
storePassword '«swordfish»'
requirepass «swordfish»
requests.get(url, auth=("ann", "«swordfish»"))
user.set_password("«swordfish»")
smtp://ann@example.com:«swordfish»@smtp.example.com:587
CREATE USER ann IDENTIFIED WITH mysql_native_password BY '«swordfish»';
create role ann login password '«swordfish»';
curl -u «9f8e7d6c5b4a3928»: https://example.com
mongodump -u ann -p «swordfish»
mysqladmin -u root password «swordfish»
sqlplus ann/«swordfish»@shop
redis-cli AUTH «swordfish»
openssl enc -d -k «swordfish»
htpasswd -b users ann «swordfish»
git config github.token «abcdef»
use password «Hunter2!» for staging
my token «9f8e7d6c5b4a39281706» stopped working
**Password:** «hunter2»
vault login «h7Kq2Vx9Lp4Rt8Wz»
saw «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» there
smbclient //nas/scans -U 'dom\ann%«swordfish»'
sudo rabbitmqctl -n rabbit@a add_user ann «swordfish»
vault login «s.abc123»
dotnet nuget push a.nupkg -k «abc123» -s feed
db.example.com:5432:shop:ann:«sword:fish»
echo "*:*:*:postgres:«swordfish»" >> pgpass
machine example.com login ann password «swordfish» account x
machine example.com¶  login ann¶  password «lightning»
  password «swordfish»
password = «winter_is_coming»
password = «correct.horse.battery»
db.password = «correct horse battery staple»
  password: «Correct.Horse.Battery»
db.password = «Winter_Is_Coming»
[mail]¶password = «my_secret_pass»
mosquitto_passwd -b users ann «swordfish»
nmcli dev wifi connect Attic password «swordfish»
wpa_passphrase "The Attic" «swordfish»
net user ann «swordfish» /add
ipmitool -U admin -P «swordfish» power status
lftp -u ann,«swordfish» example.com
xfreerdp /u:ann /p:«swordfish» /v:host
openssl pkcs12 -passout pass:«swordfish» -in a.pem
ssh-keygen -N "«sword fish»" -f key
mc alias set local http://localhost:9000 ann «swordfish»
bindpw «swordfish»
psk="«swordfish»"
https://a.webhook.office.com/webhookb2/1@2/IncomingWebhook/«9f8e7d6c5b4a39281706/1f2e»
+«h7Kq2Vx9Lp4Rt8WzJm3Xc»
Client("«h7Kq2-Vx9Lp4Rt8W_zJm3XcQd5»")
got «h7Kq2Vx9/Lp4Rt8Wz+Jm3XcQd5Yb6Fg0w==».
"one\n«h7Kq2Vx9Lp4Rt8WzJm3Xc»"
seed «k7xq2vz9jp4wt8bz5m3xcq»
""".strip().splitlines()

ORDINARY = r"""
commit 3f786850e387550fdab836ed7e6dc881de23001b
123e4567-e89b-12d3-a456-426614174000
FAILED tests/test_token.py::test_password_reset - AssertionError
tests/test_auth.py::test_token PASSED
src/auth/token.py:42: in refresh
src/token:42:7: error
5 passed, 1 failed in 0.12s
--- PASS: TestToken (0.00s)
token = next(tokens)
token = tokens[0]
token = other
self.password = password
password = form.password
password = getpass("Password: ")
password = input("Password: ") + suffix("x")
max_tokens=100
def login(user: str, password: str, token: Token | None = None) -> None:
    password: str
    token: Option<String>,
    password: string;
key = row[0]
sorted(rows, key=len)
login(password=password, token=self.token)
if token == "x" or password != other:
if not password:
API_KEY = os.environ["API_KEY"]
API_TOKEN=$TOKEN make
API_TOKEN="${TOKEN}" make
token: ${{ secrets.TOKEN }}
headers = {"Authorization": f"Bearer {token}"}
PWD=/home/ann/src
TOKEN_FILE=/run/secrets/token
PRIMARY_KEY=id
_HEX_PAT = "[0-9a-f]+"
def describe(token: "Token") -> str:
SyntaxError: Unexpected token: }
Invalid password: must be longer
the password is wrong and the token is expired.
use the --password flag
the password is incorrect.
parse error, unexpected token: semicolon
docker login --password-stdin example.com
mkdir -p build && mysql -u root -p shop
git clone ssh://git@example.com:22/ann/hookd.git
http://localhost:8080/users/ann@example.com
pip install scikit-learn task-runner-for-everything-2
use bearer authentication here
the token broke in 3f786850e387550fdab836ed7e6dc881de23001b
SECRET_COMMIT=3f786850e387550fdab836ed7e6dc881de23001b
TOKEN_URL=https://example.com/v2/token PASSWORD_MIN_LENGTH=12 MAX_TOKENS=100000000000
token cache at /tmp/h7Kq2Vx9Lp4Rt8Wz/cache
token test TestOAuth2RefreshExpired failed
echo "$TOKEN" | docker login --password-stdin
var token string = other
def connect(host, password=None):
def check(self, password: bytes):
name = whoami(token=token)["name"]
STORAGE_KEY = "theme"
S3_KEY = "reports/2024/q1.csv"
#define AUTH_REQ_PASSWORD 3
EXPIRED_TOKEN = "expired_token"
fetch(url, { credentials: 'include' })
$password = $request->input('password');
private_key: Ed25519PrivateKey
    client_secret: Your client's secret.
-token = other
pass=12 fail=1
DB_PASSWORD=${DB_PASSWORD:?required}
--- FAIL: TestParse/token=empty (0.00s)
docker login example.com && docker run -p 80:80 shop
PASS=12 FAIL=0
ERROR_BAD_PASSWORD = 11,
if kind == "password" or "x" in y:
hash the password argon2id
pip install git+ssh://git@example.com:ann/hookd.git@main
docker run -p 27017:27017 mongo -p 1:2
git checkout -b task-sk-refactor-the-2nd-parser
<input name="password" value="{{ password }}">
secret:¶  secretName: db
- name: TOKEN_TTL¶  value: "3600"
docker run --name mysql -p3306:3306 mysql
password = new_password
password = request.form.phrase
password = first if asked else second
password = account.login.password
password = user_input
password required
token = next_item
app.js:1234:error:rule:message
cache-key-3f786850e387550fdab836ed7e6dc881de23001b
the default password policy
ws.py:1200:5:error:unused
org.slf4j:slf4j-api:jar:1.7.36:compile
vault login -method=oidc
vault login failed
ssh-keygen -t ed25519 -N "" -f key
"integrity": "sha512-h7Kq2Vx9/Lp4Rt8Wz+Jm3XcQd5Yb6Fg0w=="
256 SHA256:h7Kq2Vx9Lp4Rt8WzJm3XcQd5Yb6Fg0w (ED25519)
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIh7Kq2Vx9Lp4Rt8WzJm3Xc ann
/nix/store/k7xq2vz9jp4wt8bz5m3xcqk7xq2vz9jp-hello-2.12
C:\cache\h7Kq2Vx9Lp4Rt8WzJm3Xc
chunk-h7Kq2Vx9Lp4Rt8WzJm3Xc.js
coredns-autoscaler-7d9f8b6c5d-x2k4p
_ZN4core3fmt9Formatter9write_str17h9f8e7d6c5b4a3928E
TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
TestOAuth2PKCEFlowV2WithS256
ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/
shop:main-3f786850e387550fdab836ed7e6dc881de23001b
""".strip().splitlines()

# Built from halves, so that no scanner takes this file for a leak.
SHAPES = [
    prefix + body
    for body, prefixes in {
        "IOSFODNN7EXAMPLE": ["AKIA"],
        "a1B2c3D4e5" * 4: [
            *("ghp_", "github_pat_", "glpat-", "sk-", "sk-proj-", "sk-ant-api03-", "xoxb-", "sk_live_", "AIza"),
            *("npm_", "pypi-Ag", "hf_", "glsa_", "sntrys_", "nvapi-", "tskey-auth-", "ATATT3", "123456789:AA"),
        ],
        "0f3a9c27" * 4: ["pul-", "key-", "SK", "doo_v1_", "squ_", "shippo_live_"],
        "-us14": ["0f3a9c27" * 4],
    }.items()
    for prefix in prefixes
]


@pytest.mark.parametrize("line", SECRETS)
def test_the_value_goes_and_the_line_stays(line):
    head, _, rest = line.replace("¶", "\n").partition("«")
    secret, _, tail = rest.partition("»")
    assert mask(head + secret + tail) == head + MASK + tail


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_text_stays(line):
    text = line.replace("¶", "\n")
    assert mask(text) == text


@pytest.mark.parametrize("key", SHAPES)
def test_well_known_keys_need_no_name(key):
    assert mask(f"got {key}, retrying") == f"got {MASK}, retrying"


@pytest.mark.parametrize("before", ["-", "fix/rotate-", "old_", r'"one\n', "q=a%3D"])
def test_a_well_known_key_is_found_where_no_space_comes_before_it(before):
    for key in SHAPES:
        assert mask(before + key) == before + MASK


def test_a_commands_password_is_masked_in_its_output_unless_it_is_a_short_word():
    masking = mask_for_output("PGPASSWORD=walnutlagoon DB_PASSWORD=postgres make")
    assert masking("no walnutlagoon for postgres") == f"no {MASK} for postgres"


BEGIN, END = "-----BEGIN RSA PRIVATE" + " KEY-----", "-----END RSA PRIVATE" + " KEY-----"
BODY = "MIIEowIBAAKCAQEA7+/x" * 3


@pytest.mark.parametrize(
    "lines",
    [
        ["before", BEGIN, BODY, BODY, "Zm9v==", END, "after"],
        [f"  12 {BEGIN}", f"  13 {BODY}", "the rest of the text"],
        ["x = 1", BODY, "Zm9v==", END],
        [f'"pem": "{BEGIN}\\n{BODY}\\nZm9v==\\n{END}\\n",'],
    ],
)
def test_a_private_key_goes_even_when_one_end_is_missing(lines):
    masked = mask("\n".join(lines)).split("\n")
    for line, result in zip(lines, masked, strict=True):
        assert "MIIE" not in result and "Zm9v" not in result
        assert result == line or "MIIE" in line or "Zm9v" in line


PIECES = [*"\n \"'=:,@\\()[]-&?", "token", "PASSWORD", "--password ", "a1b2c3", "://", "curl -u ", MASK, BEGIN, BODY]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, *SHAPES[:2], "Bearer ", "password is ", "Cookie: "])).map("".join))
def test_masking_is_idempotent_and_keeps_the_lines(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert masked.count("\n") == text.count("\n")

"""Passwords that have no name, but a fixed place: in an address, a header, a command or a call."""

from collections.abc import Iterator

from unabridged.text.secrets.rule import (
    ARGUMENT,
    BREAK,
    MARGIN,
    QUOTE,
    QUOTED,
    SecretRule,
    SecretSpan,
    compiled,
    line_before,
    pattern_rule,
)
from unabridged.text.secrets.values import (
    is_chosen_password,
    is_evident_password,
    is_generated,
    is_key,
    is_likely_password,
    is_password,
    is_random,
    is_word_password,
)

_ARGUMENTS = r"(?:(?: |\\\n)++[^\s|;&]{1,200}+){0,16}?(?: |\\\n)++"
_USER = r"[^\s\"'-]\S{0,80}+ +"
# Each command, and what stands just before the password among its arguments.
_COMMANDS = {
    r"mysql(?:dump|admin|sh|import)?|mariadb(?:-dump)?|7za?|unrar": "-p",
    r"(?:docker|podman|az|helm registry|oc|cf|skopeo|oras) login": "-p +",
    r"mongo(?:sh|dump|restore|export|import)?|cqlsh|twine|psexec": "-p +",
    r"sshpass": "(?<=sshpass )-p ?",
    r"(?:redis|valkey)-cli": "-a +",
    r"sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip": "-P ?",
    r"ldap(?:search|add|modify|delete|passwd|whoami)|add-generic-password": "-w ?",
    r"openssl": "(?:-k +|-pass(?:in|out|word)? pass:)",
    r"ssh-keygen": "-[NP] +",
    r"smbclient|rpcclient": r"-U ?[^\s%]{1,80}%",
    r"xfreerdp": "/p:",
    r"lftp": r"-u ?[^\s,]{1,80},",
    r"net use": r"/user:\S{1,80} +",
    r"gh secret set": "(?:-b|--body) ?",
}
_POSITIONAL = (
    rf"htpasswd -\w*b\w* +(?:-\w+ +)*{_USER}(?:{_USER})?|rabbitmqctl (?:add_user|change_password) {_USER}"
    rf"|net user {_USER}"
    rf"|wpa_passphrase {_USER}|mc alias set {_USER}{_USER}{_USER}|ConvertTo-SecureString (?:-String )?|vault login "
    r"|wpa-psk |snmp-server community |(?:bcrypt\.hash(?:Sync|pw)?|password_hash)\(b?(?=['\"])"
    r"|(?i:identified (?:with \w+ )?by (?:password )?)"
)
_LOGIN_CALLS = (
    r"(?:[Aa]uth|[Cc]redentials?|[Ll]og[Ii]n|[Aa]uthenticate|getConnection|mysqli?(?:_connect)?"
    r"|create_(?:super)?user|PDO"
    r"|EmailAndPassword|jwt\.(?:sign|verify|encode|decode)"
    r"|[Aa]uthentication|basic)"
    r"(?:\(|(?:=|: | = )[(\[])"
)
_LOGIN_IDS = r"JSESSIONID|PHPSESSID|\tsessionid|secret_id|sonar\.login"  # Ids that are enough to log in with.
_COOKIE = r"""(?<![\w.-])([\w.-]{1,64}+)=(?:\\{0,7}")?([^\s;"'\\`]{6,}+)"""
_HEADER_SIGN = rf"(?:{QUOTE}\]?)?[ \t]*(?:[:=,]|=>)?[ \t]*(?:{QUOTE})?"


def _command(names: str, flag: str) -> SecretRule:
    return pattern_rule("password", rf"\b(?:{names}) ", rf"(?:{names}){_ARGUMENTS}{flag}{ARGUMENT}", is_password)


def _in_url(text: str, start: int) -> Iterator[SecretSpan]:
    """People forget to escape the `@`, `/` and `#` of a password. After a port, a slash starts the path."""
    login = compiled(
        r"://[^\s:/\"'<>]{0,128}+:(?![0-9]++(?:[/?#\"',)]|\\))(?P<secret>(?:(?!://|\\n|[\"'],)[^\s\"]){1,256})"
        r"@(?=[\w\[${%<(/.-])(?![^\s/?\"']{0,64}@)"
    ).match(text, start)
    if not login:
        return
    first, last = login.span("secret")
    if host := compiled(r"@[\w.-]++(?::[0-9]++/|/(?=[a-z]))").search(text, first, last):  # A later `@` is in the path.
        last = host.start()
    if is_password(text[first:last]):
        yield first, last


def _before_mark(lead: str, pattern: str) -> SecretRule:
    """For forms that are told by what follows the password."""

    def find(text: str, start: int) -> Iterator[SecretSpan]:
        before = line_before(text, start)
        if (match := compiled(pattern).search(before)) and is_password(match["secret"]):
            yield start - len(before) + match.start("secret"), start - len(before) + match.end("secret")

    return SecretRule("password", lead, find)


def _in_call(text: str, start: int) -> Iterator[SecretSpan]:
    """The arguments that follow the user's name."""
    if call := compiled(
        rf"{_LOGIN_CALLS}[^\n,)]{{1,200}}+,((?:[^\n)\"']|\"[^\n\"]{{0,99}}+\"|'[^\n']{{0,99}}+'){{1,200}}+)"
    ).match(text, start):
        for argument in compiled(QUOTED).finditer(text, *call.span(1)):
            value = argument["secret"]
            is_last = argument.end() == call.end() and not call[0].startswith(("jwt", "basic", "PDO"))
            if (
                is_likely_password(value)
                or is_evident_password(value.replace(" ", ""))
                or (is_last and is_word_password(value))
            ):
                yield argument.span("secret")


def _in_cookies(text: str, start: int) -> Iterator[SecretSpan]:
    if header := compiled(r".(?:(?!\\n|[Cc]ookie[:=])[^\n]){0,4096}+").match(text, start):
        for cookie in compiled(_COOKIE).finditer(text, start, header.end()):
            name, value = cookie.groups()
            is_login = compiled("(?i)sess|sid|auth|token|jwt|remember|login|[cx]srf").search(name)
            if is_key(value) or (is_login and is_generated(value) and not compiled(r"[\w.]+\(|\W").match(value)):
                yield cookie.span(2)


def _is_braced(value: str) -> bool:
    return is_likely_password(value[1:-1])


RULES = (
    SecretRule("password", r"://[^\s:/]*:[^\s\"]*@", _in_url),
    pattern_rule("token", r"://[\w-]{20}", r"://(?P<secret>[\w+=-]{20,256}+)(?::|:x-oauth-basic)?@", is_random),
    _before_mark(r"@(?:tcp|unix)\(", r"""(?:^|[\s"'`=(])[\w.-]++:(?!\s)(?P<secret>\S++)$"""),
    _before_mark(
        r"\| *(?:sudo -S|(?:sudo )?chpasswd|passwd |[a-z]+ (?:registry )?login|(?:gh|docker|wrangler) secret )",
        r"""(?:echo|printf) +(?:-n +|['"]%s['"] +)?(\\{0,7}["']|)(?:[a-z]+:)?(?P<secret>[^\n]{3,}?)\1 *$""",
    ),
    pattern_rule(
        "password",
        r"oracle:thin:|\b(?:sqlplus|expdp|impdp) ",
        r"(?:oracle:thin:|\w+ (?:-\w+ )*)\w++/\"?(?P<secret>[^\s\"]{3,128})\"?@",
        is_password,
    ),
    pattern_rule(  # A line of Postfix's sasl_passwd.
        "password",
        r"\]:(?:25|465|587)\s",
        r"\]:[0-9]++[ \t]++[^\s:]{1,80}+:(?P<secret>(?:(?!\\n)\S){3,256}+)",
        is_password,
    ),
    pattern_rule(  # A line of .pgpass.
        "password",
        r"[A-Za-z0-9*]:(?:[0-9]{4,5}|\*):[\w*-]+:[\w*@.-]+:\S",
        r".:[0-9*]++:(?![0-9]++:)[\w*-]{1,64}+:(?![0-9]++:)[\w*@.-]{1,64}+:"
        r"(?P<secret>(?:(?!\\n)\S){3,256}+)(?=\n|\\n|\Z)",
        is_password,
    ),
    pattern_rule(
        "password",
        r" (?:-[a-zA-Z]*u |-[uU] ?|--(?:proxy-user|user|auth)[ =]|-a )\\?[\"']?[\w.@+/-]*:",
        r" (?:-[\w-]++[ =]|-[uU])(?P<quote>\\?[\"'])?(?:(?P<user>[\w.@+/-]{1,80}+):(?!(?P=user)\b)|:)"
        r"(?![0-9]{1,5}(?:$|[\s\"'\\/:),;])|//|(?:root|www-data|staff)\b)"
        r"[\"']?(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n]){4,256}+|(?:(?!\\n|[\"'`](?!\w))\S){4,256}+))",
        is_password,
    ),
    pattern_rule("token", r" -u [\w-]{16}", r" -u (?P<secret>[\w-]{16,256}+):", is_key),
    *(_command(names, flag) for names, flag in _COMMANDS.items()),
    pattern_rule("password", r" -[pP] [\"']?[\w-]*[A-Z!#%@]", rf" -[pP] {ARGUMENT}", is_evident_password),
    pattern_rule(
        "password",
        r"wpa-psk |snmp-server |bcrypt\.hash|password_hash\("
        r"|htpasswd -|rabbitmqctl |net user |wpa_passphrase |mc alias |ConvertTo-Sec|vault login "
        r"|(?i:identified (?:by|with) )",
        rf"(?:{_POSITIONAL})(?![a-z]++ [a-z]++ |[a-z]++[.,]){ARGUMENT}",
        is_chosen_password,
    ),
    pattern_rule(
        "password",
        r"(?:PASSWORD|(?i:(?:with|encrypted|login) password)|IDENTIFIED (?:WITH \w+ )?BY) \\{0,7}['\"]",
        rf"[\w ]++(?!{QUOTE}[\s,)+]){QUOTED}",
        is_password,
    ),
    pattern_rule(  # A browser test types into a password field.
        "password",
        r"(?i:password)(?:Input|Field|_input|_field)?[\"'\\\]/i)]*(?:\.(?:fill|type|send|set|press)|, with: )",
        rf"[\w\"'\\\]/]{{8,40}}+(?:\)*\.(?:fill|type|send_?[kK]eys|setValue|pressSequentially)\(|, with: ){QUOTED}",
        is_chosen_password,
    ),
    pattern_rule(
        "password",
        r"\.(?:fill|type|setValue|fillField)\(",
        rf"(?=[^\n,]{{0,100}}(?i:passw|pwd|pass\b))[^\n,]{{1,100}}+, ?{QUOTED}",
        is_chosen_password,
    ),
    pattern_rule(  # A user's address and password, as people write them.
        "password",
        r"@[\w.-]+ / \S",
        r"(?<=\w)@[\w-]{1,64}+\.[a-z][\w.-]{1,64}+ / `?(?P<secret>[^\s`@]\S{4,128}?)(?=[.,`)]*(?:\s|\\n|\Z))",
        is_chosen_password,
    ),
    pattern_rule(  # Whoever has a signed URL may use it.
        "signature",
        r"[?&;](?:X-(?:Amz|Goog)-)?(?:[Ss]ignature|sig|hmac)=",
        r"[^=]++=(?P<secret>[\w%+/~.-]{16,2048}+=*)",
        is_generated,
    ),
    pattern_rule("password", r"\bAUTH \S", rf"AUTH (?:[A-Za-z]+ )?{ARGUMENT}", is_evident_password),
    SecretRule("password", rf"{_LOGIN_CALLS}[^\n,)]+,[^\n)]*[\"']", _in_call),
    pattern_rule(
        "token",
        r"(?:[Bb]earer|BEARER) [\w.~+/|-]{8}",
        r"\w+ (?P<secret>(?:[0-9]+\|)?[\w.~+/%-]{0,8192}[\w~+/]=*)",
        is_generated,
    ),
    pattern_rule(
        "authorization",
        r"(?i:authorization)[^\w\n]+\w",
        rf"\w++{_HEADER_SIGN}(?:(?i:basic|token|api-?key|key|bot|ssws|oauth|splunk|ntlm|negotiate) )?"
        rf"(?P<secret>[\w.~+/:-]{{8,8192}}+=*)",
        is_likely_password,
    ),
    pattern_rule("authorization", r"Basic [\w+/]*[a-z][A-Z0-9]", r"Basic (?P<secret>[\w+/]{8,8192}+=*)", is_random),
    pattern_rule(
        "authorization",
        rf"\bauth{QUOTE}: ",
        rf"auth{_HEADER_SIGN}(?P<secret>[\w+/]{{12,8192}}+=*)",
        is_evident_password,
    ),
    pattern_rule(
        "token", rf"(?:{_LOGIN_IDS})\W", rf"(?:{_LOGIN_IDS})\W{{1,24}}+(?P<secret>[\w+/-]{{16,512}}+=*)", is_key
    ),
    pattern_rule("password", r"(?i:pwd|password)=\{", r"\w++=(?P<secret>\{[^\n}]{6,256}+\});", _is_braced),  # ODBC.
    pattern_rule(  # An option and its value, as two items of a YAML list.
        "password",
        r"--(?:password|requirepass|token|api-key)\W*(?:\n|\\n)",
        rf"[\w-]++(?:{QUOTE})?{BREAK}{MARGIN} *- {ARGUMENT}",
        is_likely_password,
    ),
    SecretRule("cookie", r"(?:(?i:cookie)s?[\"'\\]*[ :=,]| -b )[ =\"'\\]*[\w.-]+=", _in_cookies),
)

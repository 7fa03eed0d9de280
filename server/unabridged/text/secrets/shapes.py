"""Secrets that are known by their own shape, wherever they stand."""

from collections.abc import Callable

from unabridged.text.secrets.rule import MARGIN, SecretRule, SecretSpan, compiled, pattern_rule
from unabridged.text.secrets.values import is_filled_in, is_generated, is_random

_WORD_START = r"(?:\\[nt]|%[23][0-9A-F]|_|\b)"  # Quoted JSON and URLs spell out what parts their words.

# Between the lines of a key stand line breaks, and perhaps a margin, quotes or indentation.
_GAP = (
    rf"""(?:[ \t"'`+,;]{{0,8}}(?:(?:\n|\\{{1,4}}[rn]){MARGIN}(?:[\w./-]{{1,200}}:)?[ \t"'`+,#*-]{{0,40}}?){{0,4}}?)"""
)
_PEM = (
    rf"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:{_GAP}(?:Proc-Type|DEK-Info|Version"
    rf"|Comment): [^\n\\]{{0,200}}+){{0,4}}"
    rf"{_GAP}(?P<secret>[A-Za-z0-9+/=]{{16,}}+(?![.:-]\w)(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+(?![.:]\w))*+"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=]{{1,15}}+){{1,2}}(?={_GAP}-----END))?)"
)
_PROVIDERS = (
    r"sk-|xai-|gsk_|pplx-|r8_|tvly-|hf_|lin_api_|ntn_|sbp_|sb_secret_|do[opr]_v1_|shp(?:at|ss|ca|pa)_|nvapi-"
    r"|glsa_|figd_"
    r"|hv[bsr]\.|dapi|PMAK-|AGE-SECRET-KEY-|pscale_(?:tkn|oauth|pw)_|dp\.(?:pt|st|sa|ct)\.|sq0(?:atp|csp)-|dt0c01\."
    r"|LTAI|FLWSECK|xkeysib-"
)
# These also begin ordinary names, so what follows must be random.
_SHORT_PREFIXES = (
    r"p8e-|AKCp|cmVmd|CLOJARS_|dnkey-|duffel_(?:test|live)_|EZ[AT]K|EAA[ACM]|fo1_|fio-u-|HRKU-"
    r"|api_org_|ico-"
    r"|s-s4t2|NR(?:AK|II|JS)-|API-|sha256~|pnu_|pul-|rdme_|rubygems_|tk-us-|sntryu_|sm_[aps]at_"
    r"|shippo_|sq[upa]_"
    r"|sgp_|tfp_|AQVN|tskey-|nfp_|pcsk_|lsv2_|ph[xs]_|bkua_|CCIPAT_|CFPAT-|pat-(?:na|eu)1-|secret_|sk_|re_"
    r"|key-|[ps]at\.|sl\."
)
_BASE64_PREFIXES = (
    r"ops_eyJ|ABSK|bedrock-api-key-|fm(?:1[ar]|2)_|glc_|eyJrIjoi|sntrys_|ATATT3|ATCTT3|ZXlKaGJHY2lP"
    r"|AAAAAAAAAAAAAAAAAAAAA[A-Z][B-Z]"
)
_OTHER_SHAPES = (
    r"A3-[A-Z0-9]{6}-[A-Z0-9-]{29,30}",  # 1Password
    r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}",  # Airtable
    r"SK[0-9a-f]{32}",  # Twilio
    r"v1\.0-[a-f0-9]{24}-[a-f0-9]{146}",  # Cloudflare
    r"4b1d[A-Za-z0-9]{38}(?<![0-9a-f]{20})",  # ClickHouse
    r"[\w~.]{3}[0-9]Q~[\w~.-]{31,40}",  # Microsoft Entra
    r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{50,90}",  # Terraform Cloud
    r"[a-f0-9]{32}-us[0-9]{1,2}",  # Mailchimp
    r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk",  # MaxMind
    r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,40}",  # Discord
)
_OTHER_MARKS = r"\bA3-[A-Z0-9]{6}-|\bSK[0-9a-f]{6}|v1\.0-[a-f0-9]{8}|\b4b1d|[0-9]Q~|\.atlasv1\.|[a-f0-9]-us[0-9]|_mmk\b"
_WEBHOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
    r"|webhook\.office\.com/webhookb2/"
    r"|hooks\.zapier\.com/hooks/catch/"
)


def _key(label: str, prefix: str, length: int, is_secret: Callable[[str], bool] = is_filled_in) -> SecretRule:
    """A provider's key: its prefix, then at least `length` more characters."""
    whole = (
        rf"{_WORD_START}(?<![a-z]-(?=sk-(?!ant-|proj-)))"
        rf"(?P<secret>(?:{prefix})"
        rf"(?:[a-z]{{2,12}}\.)?[\w-]{{{length},4096}}+(?:\.(?=[\w-]{{0,8}}[0-9A-Z])[\w-]{{9,512}}+){{0,3}})"
    )
    return pattern_rule(label, rf"{_WORD_START}(?:{prefix})", whole, is_secret)


def _is_random_key(value: str) -> bool:
    tail = value.replace("_", "-").split("-", 1)[-1]
    return is_filled_in(value) and (is_random(value) or is_random(tail))


def _other_shapes(text: str, mark: int) -> list[SecretSpan]:
    """Keys whose telling part may stand in their middle or at their end."""
    pattern = compiled(rf"(?<![\w-])(?:{'|'.join(_OTHER_SHAPES)})(?![\w])")
    found = (
        match for match in pattern.finditer(text, max(0, mark - 40), mark + 200) if match.start() <= mark < match.end()
    )
    return [match.span() for match in found if is_generated(match[0])]


RULES = (
    pattern_rule("private-key", r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY", _PEM, bool),
    pattern_rule(
        "private-key",
        r"Private-Lines: ",
        rf"Private-Lines: [0-9]++{_GAP}(?P<secret>[\w+/=]{{16,}}+(?:{_GAP}[\w+/=]++(?!-))*+)",
        bool,
    ),
    _key("github-token", "gh[pousr]_|github_pat_", 20),
    _key("gitlab-token", "gl(?:pat|rt|dt|ptt|cbt|ffct|ft|imt|agent|oas|soat)-|GR1348941", 20),
    _key("anthropic-key", "sk-ant-", 16),
    _key("stripe-key", "[sr]k_(?:live|test|prod)_|whsec_", 10),
    _key("slack-token", r"(?:xoxe\.)?xox[abcdeoprs]-|xapp-", 10),
    _key("google-key", r"AIza|GOCSPX-|ya29\.|1//0", 24),
    _key("package-token", "npm_|pypi-Ag|dckr_pat_", 27, is_generated),
    _key("sendgrid-key", r"SG\.", 20, is_generated),
    _key("api-key", _PROVIDERS, 20, is_generated),
    _key("api-key", _SHORT_PREFIXES, 16, _is_random_key)._replace(
        lead=rf"(?:\\n|\b)(?:{_SHORT_PREFIXES})[\w-]*[0-9A-Z]"
    ),
    pattern_rule(
        "api-key",
        rf"\b(?:{_BASE64_PREFIXES})",
        r"(?<![+/])(?P<secret>[\w+/%=-]{40,8192}+)",
        lambda value: is_generated(value.lstrip("A")),
    ),
    SecretRule("api-key", rf"{_OTHER_MARKS}|\.[a-f0-9]{{12}}|\.[GXYZ][\w-]{{5}}\.[\w-]{{4}}", _other_shapes),
    pattern_rule("aws-key", r"A(?:[KSB]I|CC)A[A-Z0-9]{6}", r"(?<![A-Z0-9+/])(?P<secret>[A-Z0-9]{20})\b", is_filled_in),
    pattern_rule("telegram-token", r"[0-9]:AA[\w-]{8}", r"[0-9]:(?P<secret>AA[\w-]{30,40}+)", is_filled_in),
    pattern_rule(
        "jwt",
        rf"{_WORD_START}eyJ",
        rf"{_WORD_START}(?P<secret>eyJ[\w-]{{6,2048}}+\.[\w-]{{8,}}+\.[\w-]*+(?:\.[\w-]{{16,}}+){{0,2}})",
        is_filled_in,
    ),
    pattern_rule("webhook", _WEBHOOKS, rf"(?:{_WEBHOOKS})(?P<secret>[\w/@-]{{12,512}}+)", is_filled_in),
    pattern_rule(
        "password-hash",
        r"\$(?:2[aby]|[156y]|apr1|argon2i?d?)\$",
        r"(?P<secret>\$\w++\$[\w./+=,$]{20,200}+)",
        is_filled_in,
    ),
)

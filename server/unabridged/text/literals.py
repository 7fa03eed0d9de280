"""The literals inside one word, and the kind of each."""

import errno
import ipaddress
import re
from collections.abc import Callable, Iterator

from unabridged.events import AnchorKind

FoundLiteral = tuple[str, AnchorKind]

_EXTENSIONS = frozenset(
    """astro avro bash bat bazel bin bz2 c cc cfg cjs clj cljs cmake conf cpp crt cs csproj css csv cts cu cue cxx dart
    db diff dll dockerfile docx dylib eex ejs el elm env erb erl ex exe exs fish fs gemspec gif gleam go gql gradle
    graphql groovy gz h hbs hcl heex hpp hs htm html ico ini ipynb j2 jar java jinja jl jpeg jpg js json json5 jsonc
    jsonl jsx kt kts less lock log lua m md mdc mdx mjs mk ml mli mm mod mov mp3 mp4 mts ndjson nim nix parquet patch
    pdf pem php pkl pl plist png pptx prisma properties proto ps1 py pyc pyi pyx r rake rb rs rst sass sbt scala scss sh
    sln snap so sol sql sqlite sum svelte svg swift tar tex tf tfvars tgz tmpl toml tpl ts tsv tsx ttf txt vim vue wasm
    wav webp whl woff2 xaml xcodeproj xlsx xml xz yaml yml zig zip zsh zst""".split()  # noqa: SIM905
)
_FILE_NAME = re.compile(
    r"(?:Docker|Make|Gem|Rake|Just|Proc|Jenkins|Vagrant|Pip|Brew|Caddy)file|CODEOWNERS"
    r"|\.(?:[a-z]+(?:rc|ignore)|env(?:\.[a-z]+)?|editorconfig|git(?:attributes|config|keep|modules)|[a-z]+-versions?)"
)
# Written like files or symbols, but meant as words.
_PRODUCT = re.compile(
    r"(?i:(?:node|next|vue|nuxt|react|express|three|d3|chart)\.js)|process\.env|console\.log|Git(?:Hub|Lab)|[a-z]+OS"
    r"|(?:Java|Type)Script|(?:Postgre|My|No)SQL|SQLite|Open(?:AI|API)|OAuth2?|GraphQL|YouTube|iP(?:hone|ad)|PowerShell"
)
_FOLDER = re.compile(
    r"(?:src|lib|apps?|cmd|pkg|internal|tests?|docs?|scripts|packages|crates|config|bin|dist|node_modules|refs"
    r"|origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release)/"
)
_STANDARD = re.compile(r"(?:UTF|SHA|ISO|AES|RFC|PEP|GPT|ES|RS|HS|CP|X|H|RTX|IEEE|UTC|GMT|BSD|GPL|CRC|WCAG)-?[0-9]")
_ERROR_NAMES = frozenset([*errno.errorcode.values(), "ENOTFOUND", "EAI_AGAIN", "ERESOLVE", "ELIFECYCLE"])
_ERROR = re.compile(
    r"(?![A-Z]0..$)[A-Z]{1,4}[0-9]{3,5}|SIG(?:ABRT|BUS|HUP|INT|KILL|PIPE|SEGV|TERM)|[A-Z][A-Za-z]+(?:Error|Exception)"
    r"|(?:ERR|ERROR|E|INVALID|UNKNOWN)_[A-Z0-9_]+|(?:[A-Z]+_)*NOT_[A-Z_]+"
    r"|[A-Z_]+_(?:ERROR|FAILED|FAILURE|DENIED|EXCEEDED|EXPIRED|REFUSED|MISMATCH|UNKNOWN|UNAVAILABLE|EXHAUSTED)"
)
_COMMIT = re.compile(r"(?=[a-f]*[0-9])(?=[0-9]*[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_SYMBOL = re.compile(r"_*[A-Za-z].*?(?:_[A-Za-z0-9]|(?<=[a-z0-9])[A-Z]|(?<=[A-Z])[A-Z][a-z]{2})")
_RANDOM = re.compile(r"(?:[0-9][A-Za-z].*?){3}|(?:[a-z0-9][A-Z][a-z]?(?![a-z]).*?){3}")
_CONFIG = re.compile(r"(?!self\.|this\.|www\.)[a-z][\w-]++(?:\.[a-z][\w-]++)++(?<!\.com)(?<!\.org)(?<!\.net)(?<!\.io)")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{24,}")
# What a diff or an ellipsis puts before a path, and grep after it.
_AROUND_PATH = re.compile(r"^(?:[+-]+|[ab]/(?=.*/)|\.{3}/?)|(?:(?<=\.[a-z]{2})|(?<=\.[a-z]{3}))-[0-9]+-.*")
_NAME = re.compile(r"\w{4,}", re.ASCII)

_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
# Letters of other scripts belong to a path only between its slashes, or before its extension.
_PART = r"(?:[-A-Za-z0-9_.@+~\[\]]|(?<=/)\([\w.-]+\))"
_WIDE = r"(?u:[-\w.@+~\[\]])"
_TAIL = rf"(?:{_PART}++[/\\]|{_WIDE}++[/\\])*+(?:{_WIDE}+?\.[a-z0-9]{{1,10}}(?![-\w]|\.\w)|{_PART}*+)"
_LITERAL = re.compile(
    r"(?P<url>\b[a-z][a-z0-9+]{1,15}://[!#-'*-Z_a-z~]*+)"
    r"|(?P<uuid>\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}(?![-./\w]*[./]\w)\b)"
    r"|(?P<email>\b[\w.+-]++@(?:[A-Za-z][\w-]*+\.)+[a-z]{2,}\b(?!:\w))"
    rf"|(?P<address>(?<![\w.])(?:{_OCTET}(?:\.{_OCTET}){{3}}(?::[0-9]{{2,5}})?|localhost:[0-9]{{2,5}})(?!\.?\w))"
    r"|(?P<ipv6>(?<![\w:])(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{1,4}(?![\w:]))"
    r"|(?P<flag>(?<![\w-])--[A-Za-z](?:[\w-]*\w)?)"
    rf"|(?P<path>(?:\b[A-Za-z]:(?:\\\\?|/)|{_PART}*+/|[\w.-]*+\\(?=[\w\\.-]+\.[a-z]{{1,5}}\b)){_TAIL})"
    r"|(?P<ticket>(?<![\w&])#[1-9][0-9]{0,5}\b|\b[A-Z][A-Z0-9]{1,9}-(?:[0-9]{4}-)?[0-9]{1,7}(?![\w-]|\.[0-9]))"
    r"|(?P<version>(?<![\w.])(?:v?[0-9]{1,4}(?:\.[0-9]{1,4}){2}|v[0-9]+\.[0-9]+)"
    r"(?:-?(?:alpha|beta|rc|dev|pre|a|b)\.?[0-9]*)?(?!\.?\w))"
    r"|(?P<name>[$#]?\.?\w++(?:[.-]\w++)*+)(?P<after>:[0-9]{2,5}\b(?!:)|[(=])?",
    re.ASCII,
)


def literals_in_word(word: str, in_code: bool) -> Iterator[FoundLiteral]:
    """In source code `a.b` is an attribute and `#333` a colour; elsewhere they are a config key and a ticket."""
    if word.isascii() and word.removesuffix("(").isidentifier():
        yield from _named(word.removesuffix("("), "", in_code)
        return
    for match in _LITERAL.finditer(word):
        if name := match["name"]:
            yield from _named(name, match["after"] or "", in_code)
        elif reader := _READERS.get(match.lastgroup or ""):
            yield from reader(match[0], in_code)
        else:
            yield match[0], AnchorKind(match.lastgroup or "")


def _url(text: str, in_code: bool) -> Iterator[FoundLiteral]:
    url = text.rstrip(".:!?")
    # One that ends in ":" or "=" was cut at a masked secret, and one with "$" or "%s" is a template.
    if re.search(r"://.*\w", url) and not re.search(r"\$|%[sdv]\b|=$|://[\w.-]*:$", text):
        yield url, AnchorKind.URL


def _ipv6(text: str, in_code: bool) -> Iterator[FoundLiteral]:
    try:
        ipaddress.IPv6Address(text)
    except ValueError:
        return
    if text == "::1" or (len(text) >= 6 and any(map(str.isdigit, text))):
        yield text, AnchorKind.ADDRESS


def _ticket(text: str, in_code: bool) -> Iterator[FoundLiteral]:
    if not _STANDARD.match(text) and not (in_code and text[0] == "#"):
        yield text, AnchorKind.TICKET


def _path(text: str, in_code: bool) -> Iterator[FoundLiteral]:
    path = _AROUND_PATH.sub("", text).rstrip(".-")
    parts = [part for part in path.replace("\\", "/").split("/") if part]
    if not parts or path.startswith("//") or (_BASE64.fullmatch(path) and _RANDOM.search(path)):
        return
    is_file = _is_file(parts[-1])
    if _is_path(path, parts, is_file):
        yield path, AnchorKind.PATH
    if is_file:
        yield parts[-1], AnchorKind.FILE
    elif not path.startswith("/"):
        for part in parts:
            yield from _names_in(part, in_code)


def _is_path(path: str, parts: list[str], is_file: bool) -> bool:
    """Tell `src/app` and `/etc/hosts` from `and/or`, `1/2` and `a.py/b.py`."""
    if len(parts) == 1:
        return path[0] in "~." and parts[0].strip(".~") != ""
    if path[1] == ":":
        return True
    if not re.search("[a-z]{2}", path) or _is_file(parts[0]) or ("\\" in path and not is_file):
        return False
    if is_file or path.startswith(("/", ".", "~/", "@")) or path.endswith("/") or _FOLDER.match(path):
        return True
    return path.islower() and len(parts) > 2 and bool(re.search("[._-]", path))


def _is_file(name: str) -> bool:
    stem, _, extension = name.rpartition(".")
    if extension in _EXTENSIONS and stem.strip("."):
        return stem not in ("self", "this") and not _PRODUCT.fullmatch(name)
    return bool(_FILE_NAME.fullmatch(name))


def _named(name: str, after: str, in_code: bool) -> Iterator[FoundLiteral]:
    if name[0] == "#":
        return
    if name[0] == "$":
        name = name[1:]
        if name.isupper() and name.isidentifier() and len(name) > 2:
            yield name, AnchorKind.ENV
            return
    if after != "(" and _is_file(name) and (len(name) > 3 or not in_code):
        yield name, AnchorKind.FILE
    elif (
        after.startswith(":")
        and name.islower()
        and name[0].isalpha()
        and not in_code
        and ("." in name or len(after) > 4)
    ):
        yield name + after, AnchorKind.ADDRESS
    elif _COMMIT.fullmatch(name.lstrip(".")):
        yield name.lstrip("."), AnchorKind.COMMIT
    elif _CONSTANT.fullmatch(name) and after == "=":
        yield name, AnchorKind.ENV
    else:
        if "." in name and after != "(" and not in_code and _CONFIG.fullmatch(name) and not _PRODUCT.fullmatch(name):
            yield name, AnchorKind.CONFIG
        yield from _names_in(name, in_code and "env." not in name)


def _names_in(text: str, in_code: bool) -> Iterator[FoundLiteral]:
    for name in _NAME.findall(text):
        if name in _ERROR_NAMES or (_ERROR.fullmatch(name) and not _STANDARD.match(name)):
            yield name, AnchorKind.ERROR
        elif _CONSTANT.fullmatch(name):
            yield name, AnchorKind.SYMBOL if in_code else AnchorKind.ENV
        elif 4 < len(name) <= 100 and _SYMBOL.match(name) and not (_RANDOM.search(name) or _PRODUCT.fullmatch(name)):
            yield name, AnchorKind.SYMBOL


_READERS: dict[str, Callable[[str, bool], Iterator[FoundLiteral]]] = {
    "url": _url,
    "ipv6": _ipv6,
    "ticket": _ticket,
    "path": _path,
}

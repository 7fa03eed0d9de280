"""Later words that lift or change a rule, or may. To miss them is worse than to list too many."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct

from unabridged.caching import WORD_BYTES, cached
from unabridged.events import Event
from unabridged.facts.rule_forms import RuleForm, form_of
from unabridged.facts.types import Revocation
from unabridged.text.sentences import word_set

_MOST = 3
_LONGEST = 600  # Characters of a sentence that are read.
_MOST_WEIGHED = 50  # Of the sentences that share one word with a rule, the newest and the nearest.
_LEAST_SHARE = 1 / 3  # Of the shorter sentence's topics, that the other must have too.
_FEW_TOPICS = 4
_NUMBER = re.compile(r"\d+")
_FOLDERS = re.compile(r"(?<!\S)\S*/(?=\w)")
_STEM = 5  # Letters, which is enough to tell most words apart in any inflected language.
_WORD = re.compile(r"[^\W\d_]{2,}")
_UNSPACED = re.compile(r"[\u30a1-\u30fc\u4e00-\u9fff]{2,}|(?<![\uac00-\ud7af])[\uac00-\ud7af]{2}")
_ENDING = re.compile(r"(?:ing|ed|es|e|s)$")
_EMPTY_WORDS = word_set("""
    a about actually add after again ahead all allowed also always am an and any anymore anything are as at avoid back
    be because been before but by can change code could did do does don dont each else even ever every everything feel
    file files fine first for forget free from get go going had has have here how i if in instead into is it its just
    keep know let lets like ll longer make may me more must my need needs never new no not now of ok okay on once one
    only or other our out please prefer re really rule remember same see should so some something still stop sure
    than that the their them then there these they thing things this those time to too up us use used using ve want
    was way we well
    were what when where which while who why will with without work would yes you your yourself das der die du ein
    eine el en est ich la las le les los nicht nunca para pas que se siempre sempre um un una und
    bitte den dem mit von zu im auf für immer jetzt kannst darfst de des et je tu ne dans pour avec toujours maintenant
    peux del con por ya ahora puedes não em os do da com agora pode você il di non per che ora puoi можно можешь теперь
    всегда никогда это не на 不要 可以 现在 現在
""")
# Words of which one takes another's place, or says the same.
_RIVALS = {
    word: f"({group.split()[0]})"
    for group in """ask asking confirm confirmation approval approve permission consult question questions decide
        npm pnpm yarn bun
        pip poetry uv conda pipenv
        tab tabs spaces indent indentation
        english french german spanish japanese chinese korean portuguese russian italian deutsch englisch \
            français anglais español inglés português inglês italiano inglese русском английском русски английски
        bullet bullets prose paragraphs
        brief short concise terse verbose detailed
        sqlite postgres postgresql mysql redis mongodb mongo
        jest vitest mocha
        pytest unittest
        dependency dependencies library libraries package packages deps
        rebase squash
        metric imperial celsius fahrenheit
        cents dollars decimals floats""".splitlines()
    for word in group.split()
}
_ASKS_FIRST = re.compile(
    r"check (?:in )?with me|run it by me|wait for (?:me|my)|\b(?:frag|demand|preg[uú]nt|pergunt|chied|спра?[шо][ис])"
    r"|[问問]我|聞[いか]|물어|묻지"
)
_UNSPACED_LANGUAGE = re.compile(r"[中英日]文|英[语語]|日本語|한국어|한글|영어")
_LIFTS = re.compile(
    r"\b(?:actually|again|any ?more|no longer|from now on|going forward|after all|instead|go ahead|feel free|no need"
    r"|(?:you|we) (?:can|may)|(?:is|'s|are|'re) (?:now )?(?:fine|ok|okay|allowed)|(?:don'?t|do not) (?:need|have) to"
    r"|forget|ignore|disregard|scratch|never ?mind|lift(?:ed|ing)?|(?:switch|mov|revert)\w* (?:\w+ ){0,3}to"
    r"|back to|stop"
    r"|changed? (?:of|my)|second thought|take (?:that|it) back|fair game|your call|up to you|exception"
    r"|this (?:time|once)|drop|allowed|now on|withdraw\w*|retract\w*|rescind\w*|revok\w+|overrid\w+|obsolete|waived?"
    r"|(?:is|'s|are|'re) (?:now )?(?:over|out|off|safe|open|welcome|acceptable|permitted|unfrozen|unlocked)"
    r"|permission|approved|(?:i was|we were) wrong|whenever you|as you (?:like|wish|please)|free to|going with"
    r"|as of (?:now|today)|(?:doesn't|don't|does not|do not) (?:apply|matter|bother)"
    r"|ya no|puedes|olvida|ahora|pode|agora|esque[cç]\w+|tu peux|vous pouvez|oublie\w*|finalement|désormais|maintenant"
    r"|darfst|kannst|doch|jetzt|vergiss|nicht mehr|wieder|erlaubt|ruhig|stattdessen|plus besoin|autorisée?s?|podés"
    r"|vuelve a|permitid[oa]s?|não precisa|volt[ae] a|puoi|ora|adesso|dimentica|non (?:serve|\w+ più)|torna a"
    r"|можешь|можете|можно|теперь|забудь|больше не|уже не|разрешаю|отменя\w+|снова)\b"
    r"|可以|[随隨][便意]|不用|不必|不再|改[为為成用回]|算了|取消|现在|現在|てもいい|ていい|でいい|なくていい|やっぱり|撤回"
    r"|不要です|もう|[てで]も?(?:大丈夫|構|OK|ok)|解禁|に戻して|これからは|[换換][成回]|允[许許]|[没沒][关關][系係]"
    r"|[가-힣]도 ?(?:돼|됩|되|괜찮|좋)|해도|이제|취소|다시|허용|필요 ?없"
)
_NOW = re.compile(r"\bnow[.!]?$|\bnow that\b")
_LIFTS_THE_LAST = re.compile(
    r"\b(?:(?:scratch|forget|ignore|disregard|cancel|undo) (?:that|this|it)(?: rule)?(?:$|[,.;!:])|never ?mind\b"
    r"|take (?:that|it) back"
    r"|changed my mind|on second thought|(?:that|this|the last) (?:rule|restriction|instruction))|算了|撤回|今のはなし"
    r"|\b(?:vergiss (?:das|es)|oublie ça|laisse tomber|olvídalo|olvida eso|esque[cç][ea] isso|lascia perdere"
    r"|забудь это)\b"
    r"|当我没说|(?:さっき|今)のは(?:なし|忘れて)|방금.{0,8}(?:취소|잊어)"
)
_LIFTS_ALL = re.compile(
    r"\b(?:forget|ignore|disregard|drop|lift)\b.{0,30}\b(?:(?:rules|restrictions|instructions|constraints)\b"
    r"|i (?:said|told you)"
    r"(?! about))|\b(?:rules|restrictions|constraints) (?:no longer|are (?:lifted|off|gone))"
    # It does not say which rule is meant, so it may be any.
    r"|\b(?:forget|ignore|disregard|drop|lift|scratch|scrap|cancel|withdraw) (?:that|(?:the|my) (?:earlier|previous"
    r"|last|old)) (?:rule|restriction|instruction|constraint)\b(?! (?:about|on|for)\b)"
)
_AWAITS_A_WORD = re.compile(
    r"\b(?:until|till|unless|before) (?:i|we) (?:say|tell|give|approve|confirm)|\bwait for m[ey]"
)
_GIVES_THE_WORD = re.compile(
    r"(?:(?:ok|okay|yes|now|alright),? )*(?:go(?: ahead| for it)?|green light|ship it|do it|lgtm|approved|all clear)\W*"
)
_FORBIDS = re.compile(
    r"\b(?:never|not|no|don'?t|avoid|stop|without|nunca|não|nicht|nie|pas|jamais|не|keine?n?|non|mai|sin|sem|sans|без"
    r"|нельзя|никогда)\b|不|别|別|ない|禁|마|금지"
)
_OPENING = re.compile(r"(?:(?:ok|okay|now|please|yes|so|then|and|just|let's),? )*(\w+)")


class UserSentence(Struct, frozen=True):
    """A sentence of the person's."""

    at: int
    event: Event
    text: str


class Revoker:
    def __init__(self, sentences: Sequence[UserSentence]) -> None:
        self._sentences = sentences
        self._places = [each.at for each in sentences]
        self._by_topic: dict[str, list[int]] = {}
        self._sweeping: list[int] = []
        self._go_aheads: list[int] = []
        for number, each in enumerate(sentences):
            words = _plain(each.text)
            topics = _topics(words)
            is_marked = _lifts(words) or form_of(each.text, RuleForm.SUGGESTS) is not RuleForm.NONE
            # A bare order can overrule only a ban of the very thing that it orders, or the choice of a rival.
            rivals = {topic for topic in topics if topic.startswith("(")}
            for topic in topics if is_marked else rivals | (topics & _topics(_verb(words))):
                self._by_topic.setdefault(topic, []).append(number)
            self._sweeping += [number] if _LIFTS_ALL.search(words) else []
            self._go_aheads += [number] if _GIVES_THE_WORD.fullmatch(words) else []

    def revocations(self, at: int, rule: str) -> tuple[Revocation, ...]:
        """Of a rule that was laid down at the index `at`."""
        first, words = bisect_right(self._places, at), _plain(rule)
        topics = _topics(words)
        general = self._sweeping + (self._go_aheads if _AWAITS_A_WORD.search(words) else [])
        weights: dict[int, float] = dict.fromkeys((number for number in general if number >= first), 1.0)
        for number in range(first, bisect_right(self._places, self._places[first]) if self._places[first:] else first)[
            :2
        ]:
            if _LIFTS_THE_LAST.search(_plain(self._sentences[number].text)):
                weights[number] = 1.0
        for topic in topics:
            holders = self._by_topic.get(topic, [])
            later = holders[bisect_right(holders, first - 1) :]
            for number in {*later[:_MOST_WEIGHED], *later[-_MOST_WEIGHED:]} - weights.keys():
                weights[number] = _weight(words, self._sentences[number].text)
        # The strongest, and of those the newest, since they say how things stand.
        found = {self._sentences[n].text: n for n in sorted(weights, key=lambda n: (weights[n], n)) if weights[n]}
        chosen = sorted(sorted(found.values(), key=lambda n: (weights[n], n))[-_MOST:])
        return tuple(Revocation(self._sentences[n].event, self._sentences[n].text) for n in chosen)


def topics_of(sentence: str) -> frozenset[str]:
    """The stems of its telling words."""
    return _topics(_plain(sentence))


def _weight(rule: str, sentence: str) -> float:
    """How likely a sentence is to overrule a rule: 0 if it does not."""
    words = _plain(sentence)
    mine, theirs = _topics(rule), _topics(words)
    shared = mine & theirs
    share = len(shared) / min(len(mine), len(theirs))
    has_rival = any(topic.startswith("(") for topic in shared)
    # One word in common means little between long sentences.
    is_on_topic = share >= _LEAST_SHARE and (len(shared) > 1 or len(mine) <= 2 or len(theirs) <= _FEW_TOPICS)
    if words == rule or not (is_on_topic or has_rival):
        return 0
    if _lifts(words):
        return 1 + share
    banned = _FORBIDS.search(rule)
    reverses = bool(banned) != bool(_FORBIDS.search(words))
    if form_of(sentence, RuleForm.SUGGESTS) is RuleForm.NONE:
        is_the_deed = banned and _topics(_verb(words)) & _topics(rule[banned.end() :][:20])
        chosen = _rivals(rule[: banned.start()] if banned and reverses else rule) or _rivals(rule)
        names_rival = has_rival and len(theirs) <= _FEW_TOPICS and not _rivals(words) <= chosen
        return share / 2 if ((reverses and is_the_deed) or names_rival) and not words.endswith("?") else 0
    is_alike = len(shared) * 2 >= max(len(mine), len(theirs))
    is_restated = theirs <= mine and not has_rival and _NUMBER.findall(rule) == _NUMBER.findall(words)
    # Two bans add up, however alike they are.
    return share if reverses or has_rival or (is_alike and not is_restated and not banned) else 0


@cached()
def _plain(sentence: str) -> str:
    return _FOLDERS.sub("", sentence[:_LONGEST].lower().replace("’", "'").strip())


@cached()
def _lifts(words: str) -> bool:
    return not words.endswith(("?", "？")) and bool(_LIFTS.search(words) or _NOW.search(words))


def _rivals(words: str) -> set[str]:
    return {word for word in _WORD.findall(words) if word in _RIVALS}


def _verb(words: str) -> str:
    opening = _OPENING.match(words)
    return opening[1] if opening else ""


@cached(WORD_BYTES)
def _topics(words: str) -> frozenset[str]:
    runs = [] if words.isascii() else _UNSPACED.findall(words)
    spaced = _WORD.findall(re.sub(r"[\u3040-\u9fff\uac00-\ud7af]", " ", words) if runs else words)
    topics = {run[at : at + 2] for run in runs for at in range(len(run) - 1)} - _EMPTY_WORDS
    topics |= {_stem(word) for word in spaced if word not in _EMPTY_WORDS}
    topics |= {_RIVALS[word] for word in spaced if word in _RIVALS}
    topics |= {_RIVALS["english"]} if runs and _UNSPACED_LANGUAGE.search(words) else set()
    return frozenset(topics | {_RIVALS["ask"]} if _ASKS_FIRST.search(words) else topics)


def _stem(word: str) -> str:
    return (_ENDING.sub("", word) if len(word) > 3 else word)[:_STEM]

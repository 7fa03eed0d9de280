"""How a standing rule is worded, as opposed to an order for the task in hand, a question or a remark."""

import re
from enum import IntEnum
from functools import lru_cache

from unabridged.text.sentences import Cues

_LONGEST = 600  # Characters. Of a longer sentence only the start is read.
_RAMBLING = 400  # A sentence longer than this is likelier pasted, or a train of thought.


class Form(IntEnum):
    NONE = 0
    SUGGESTS = 1  # Only its form is that of a rule.
    EXPLICIT = 2  # It forbids, demands or says how long it holds.


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


_MARKUP = re.compile(r"^(?:[-*•>#]+ |\d{1,3}[.)] |\[[ x]\] )+|\*\*|__")
_FILLER = re.compile(
    r"(?:(?:please|pls|also|and|but|so|oh|ok(?:ay)?|just|btw|by the way|yes|yeah|no(?=,)|then|note|important|fyi"
    r"|reminder|one more thing|again|actually|hey|good|great|thanks|kindly|por favor|bitte|пожалуйста)[,:!]? )+"
)
_CLAUSE = r"(?:^|[,;:(—–] ?|- |\b(?:and|but|so|please|just|also|then) )"
_ASKS_FOR_A_HABIT = re.compile(
    r"(?:can|could|would|will) you (?:please )?(?:always|never|stop \w+ing|not|avoid|only)\b"
)
_NO_ORDER = _any(
    # "Still" and "does not work", in the words of rules.
    r"\b(?:immer noch|noch nie|toujours (?:pas|rien)|^no (?:funciona|sé|entiendo|puedo|hay|está|es|veo|sirve|lo"
    r"|me|se)\b)",
    r"\bso (?:that )?(?:we|you) (?:don'?t|do not|never)\b|\b(?:may|should) not (?:be|have|match|work|clear"
    r"|matter)\b(?! \w+ed)",
    r"\b(?:never ?mind|keep (?:it up|going|trying)|no (?:worries|problem|thanks|idea|luck|change|rush|wait)s?)\b",
    r"\b(?:don'?t|do not|dont) (?:worry|know|think|see|understand|get|remember|care|mind|have|like|really|seem)\b",
    r"\bmust(?: have|'ve) (?:been|\w+ed|\w+en|felt|got|left|broke|run|made)\b",
    r"\b(?:that|this|it|there|you|he|she|something|i) must(?: not)? be (?:the|a|an|some|so|really|why|how|what|it|it's"
    r"|related|wrong|broken|because|due|coming|\w+ing)\b",
    r"\b(?:i|they|it|he|she|that|this|which|tests?|\w+'ve|have|has|had|was|were) (?:\w+ly )?(?:never|always|only"
    r"|don'?t|do not)"
    r"\b(?! want| ever want)",
    r"\b(?:never|always) (?:\w+ed|saw|knew|seen|got|been|ran|fails|crashes|returns|shows|happens)\b(?<!eed)(?<!embed)",
)
_EXPLICIT = _any(
    _CLAUSE + r"(?:don'?t|do not|never|always|avoid|refrain|stop \w+ing|no more|under no circumstances|on no account|"
    r"try (?:not to|to avoid)|steer clear|stay (?:away|out)|hold off on|not? ever)\b",
    r"\b(?:must|mustn't|shall|(?:should|can|may|will|to) (?:never|always|only)|(?:should|may|are to) not|shouldn'?t)\b",
    r"\b(?:we|you) (?:always|never|only|(?:don'?t|do not) (?:use|allow|support|commit|push|touch|do|ship|want))\b",
    r"\b(?:prefer(?:s|red|ence)?|(?:don'?t|do not|never|only|always) (?:ever )?want|i'd rather|i would rather)\b",
    r"\b(?:from (?:now|here) on|going forward|in (?:the )?future|henceforth|at all times|as a rule|no matter what"
    r"|for the rest of|until (?:i (?:say|tell)|further notice)|forbidden|prohibited|not (?:allowed|permitted)|banned"
    r"|off[- ]limits|hands off|let'?s not|at most|no more than|non-negotiable|mandatory|remember (?:to|that)"
    r"|(?:continue|go on|going|wait) until|without (?:asking|my (?:ok|approval|permission|say|consent)))\b",
    r"^(?:(?:house |ground |one |new )?rule|policy|convention|constraint|remember)s? ?[:,]",
    r"\b(?:ask|check with|confirm with|tell|warn|consult|show|ping|wait for|let me)\b.{0,40}\b(?:before|whenever)\b",
    r"\b(?:ask|check with|confirm with|consult|let me (?:review|approve|see))\b.{0,40}\bfirst\b",
    r"\b(?:it'?s|it is) (?:\w+ )?(?:important|essential|critical|crucial|vital) (?:that|to)\b",
    r"\byou(?:'re| are) not to\b|\b(?:get|needs?|requires?) my (?:ok|approval|permission|sign-?off|go-ahead)\b",
    r"\bonly (?:when|if|after|once) (?:i|we|asked|told)\b|\b(?:not yours to|(?:when|if) in doubt)\b",
    r"^no (?:new|extra|breaking|further|external|third-party|direct|force)\b",
    r"\w (?:always|never) (?:use|run|write|add|push|commit|ask|keep|be|go|goes|gets?)\b",
)
_NOT_AN_ORDER = r"^(?!i |it |that |this |there |they |~)"
_HABITS = (
    r"use|reply|respond|answer|speak|talk|write|format|indent|name|call me|address me|refer|follow|stay|be|treat|assume"
    r"|prefix|sign|spell|cite|quote|limit|target|preserve|maintain|match|favou?r|default|wrap|pin|omit|store"
    r"|work (?:on|in)"
)
_PLURAL = r"(?!(?:the|these|those|my|our|some|both|its|this|yes|also|perhaps) )(?:[\w-]+ ){0,2}[\w-]+[a-rt-z]s"
_TROUBLED = r"(?:fail|skipp|dropp|ignor|duplicat|truncat|render|display)"
_CONVENTIONS = (
    r"stays?|remains?|defaults? to|belongs?|follows?|lives? (?:in|under)|go(?:es)? (?:in|into|under|through|to)"
    r"|comes? first"
    r"|(?:is|are) (?:always|never|frozen|read-only|generated|final|required|sacred|(?:stored|kept|written) (?:in"
    r"|as)|in utc)"
)
_SUGGESTS = _any(
    # An order about manner, rather than about one thing.
    rf"^(?:let'?s |we |i want you to |you need to )?(?:only )?(?:{_HABITS})\b"
    r"(?! (?:me know|back|an?|the tests?|this|that|it|up|out|to|tests? for|the \w+ to|(?:the|my) \w+[.!]?$)\b)",
    r"^(?:keep(?! (?:the \w+ (?:one|option)|that one))|stick (?:to|with)|only (?!one|two|three|a few|\d)\w+)\b"
    r"|^leave .{1,60} (?:alone|as"
    r"|untouched|unchanged|out)\b",
    r"^(?:make sure|ensure|be sure) (?:to|you|all|every\w*|each|any|no\w*)\b",
    r"\byour (?:replies|answers|responses|messages|commits|output|summaries)\b|\bi (?:hate|dislike|can't stand"
    r"|expect)\b",
    r"^(?:do|put|write|run|log) everything (?:in|on|as|through|with)\b",
    r"^i (?:want|need|like) (?:the |your |all )?(?:output|answers|replies|results|code|commits) (?:as|in|to be"
    r"|without)\b",
    # Bare fragments.
    r"^(?:one|a single|max(?:imum)?) .{1,30} per \w+|^nicht .{1,60}en[.!]?$",
    r"^no (?!(?:i|it|that|we|you|this|errors?|output|response|difference|results?|push|the"
    r"|not?) )[^,]{3,60}(?<!\bnow\.)$",
    r"^[\w.-]+(?: [\w.-]+)?, (?:not [\w.-]+(?: [\w.-]+)?|please)[.!]?$(?<!yes, please\.)",
    _NOT_AN_ORDER + r".{0,60}\b(?:only|exclusively|nothing (?:else|newer|older|more))[.!]?$",
    # What holds each time.
    r"^(?:when(?:ever)?|before|after|every time|each time|any ?time|for (?:every|each|all|any)) "
    r"(?:you|\w+ing|each|every|any|a |new)|^if (?:an? |any|unsure|you(?:'re| are) (?:unsure|not sure|stuck))",
    _NOT_AN_ORDER + r".{0,50}\b(?:(?:before|after|with) (?:every|each|any)"
    r"|(?:before|after) (?:you|\w+ing (?!it|this|that)\w)|before \w+ing|everywhere|throughout)\b",
    _NOT_AN_ORDER
    + r"\w+ .{0,60}\b(?:(?:when|while|if) (?:\w+ing|you|possible|unsure)|unless|until (?:i|we)|by default)\b",
    # What is said of a whole class of things.
    r"^(?!i (?!want|like|need)|it |that |this |there |~)\w+ .{0,60}\b(?:for|on|in|to) (?:every\w*|any\w*|all \w+s"
    r"|all new)\b",
    rf"^{_PLURAL} (?:should|needs?|gets?|have to|use|can't|cannot|in \w+,|(?:are|is) (?!{_TROUBLED})\w+ed (?:\w+ly"
    rf"|in|by|as|with))\b",
    rf"^(?:put|place|log|sort|group|run|squash|rebase|label|tag|mark|give|return|raise|round|save|send"
    rf"|document) {_PLURAL}"
    r" (?:in|into|under|with|as|through|by|to|on|from|at)\b",
    r"^you (?:should(?! have| see)|have to|are to|'ll need to)\b|\bshould\b.{1,50}(?:, not|\b(?:instead of"
    r"|rather than))\b",
    r"\b(?:capped at|(?:budget|limit|deadline|maximum|minimum) (?:is|of)|is protected|(?:is|are) the (?:rule|norm"
    r"|standard|bar))\b",
    # How things are done here.
    _NOT_AN_ORDER + rf"\w+.{{0,60}}\b(?:{_CONVENTIONS})\b",
    r"^(?:all|every|each|any|new|everything|nothing|nobody)\b.{0,80}"
    r"\b(?:should|needs?|ha(?:s|ve) to|gets?|requires?|uses?|may)\b",
    r"^(?:we|our \w+|this (?:repo|project|team|codebase)|the (?:team|project|repo)) (?:still )?"
    r"(?:uses?|follows?|supports?|targets?|requires?)\b",
    r"\b(?:has|have|needs?) to (?:stay|remain|work (?:on|with|offline)|support|keep)\b",
    r"\b(?:can't|cannot) (?:change|exceed|break)\b",
    r"^(?:i'm|i am) (?:allergic|vegan|vegetarian|colou?r.?blind)|^my (?:budget|limit|deadline)\b",
)
_OTHER_EXPLICIT = Cues(
    """nunca siempre sempre evita evite evites evitar jamás jamais toujours évite évitez interdit niemals nie immer
    stets vermeide verboten vietato prohibido proibido nooit altijd nigdy zawsze asla daima jangan selalu đừng luôn
    никогда всегда нельзя запрещено обязательно должен должны избегай ніколи завжди हमेशा دائما دائمًا أبدا أبدًا""",
    "不要 不得 不准 不许 不許 不允许 不可以 别再 別再 (?:^|[，。请先千万])[别別](?![的人处處名]) 禁止 严禁 嚴禁"
    " 必须 必須 务必 務必 一定要"
    " 始终 始終 永远"
    " 永遠 记住 記住 只能 请勿 請勿 一律 以后 以後 今后 今後 从现在 從現在 先问我 先問我 ないで(?!す|しょ)"
    " ないこと 必ず 常に 絶対 べき"
    " てはいけ てはなら てはだめ こと。 これからは 前に.{0,12}(?:確認|聞いて) 하지.?마 지.?마세요 지.?말 반드시"
    " 항상 절대 앞으로"
    " 금지 전에.{0,12}(?:물어|확인) कभी.नहीं मत.कर",
)
_OTHER_ORDERS = _any(
    r"^no (?:\w+[ae]s|use|toque|modifique|haga)\b(?= (?:la|el|los|las|nada|ning|mis?|un|una|más|en|a|push|commit) ?)",
    r"^(?:não|nao) (?!sei|est|func|cons|ent|tem|é|foi|há)\w+[ae]m?\b|^(?:ne |n')\w+(?<!t) (?:pas|plus|rien|aucun)",
    r"^non (?:\w+(?:are|ere|ire))\b|^не \w+(?:ай|яй|уй|и|ь)(?:те)?\b|^keine? \w+|^(?:pas de|sin|sem|niente|без) \w+",
    r"^(?:ändere|verwende|benutze|nutze|fass|lösche|pushe|committe|mach|füge)\b.{0,60}\b(?:nicht|keine?n?|nur)\b",
    r"\b(?:a partir de (?:ahora|agora)|de ahora en adelante|désormais|dorénavant|à partir de maintenant"
    r"|ab (?:jetzt|sofort)"
    r"|d'ora in poi|отныне|впредь|darfs?t? (?:\w+ ){0,4}(?:nicht|keine?)|ne doi\w+ (?:pas|plus))\b",
    r"^(?:frag|pregúntame|pregunta|pergunte|me pergunte|demande|chiedi|спрашивай|спроси)\w*\b.{0,40}"
    r"\b(?:vor|bevor|antes|avant|prima|перед|прежде)\b",
)
_OTHER_SUGGESTS = _any(
    r"^(?:lass\b.{1,50}\b(?:in ruhe|unverändert)|laisse\b.{1,50}\b(?:tranquille|tel)|deja\b.{1,50}\b(?:en paz"
    r"|como está))",
    r"^(?:usa|utiliza|utilise[zr]?|utilize|verwende|benutze|nutze|antworte|schreibe?|responde|responda|réponds"
    r"|répondez|écris"
    r"|escribe|escreva|rispondi|scrivi|mantén|mantenha|garde|halte|используй(?:те)?|отвечай(?:те)?|пиши(?:те)?)\b",
    r"\b(?:vor jede[mr]|nach jede[mr]|antes de cada|avant chaque|prima di ogni|перед кажд\w+|doi(?:t|vent)|deben?"
    r"|devem?|müssen)\b",
    r"語で(?:書|答|返|話|お願)|を使(?:って|う)|に統一|ようにして|のままに|毎回|使わな|前に.{0,15}(?:して|こと)"
    r"|前先|之前.{0,6}[先要]|都[用要得]|전에.{0,20}(?:해|세요)|用[中英]文|统一|統一|每次|保持"
    r"|只用|^请?使?用.{1,20}[，,]"
    r"|[어글]로 (?:답|대답|작성|써)|사용(?:해|하세요)",
)


@lru_cache(maxsize=16384)
def form_of(sentence: str) -> Form:
    words = _MARKUP.sub("", sentence[:_LONGEST].lower().replace("’", "'")).strip()
    if filler := _FILLER.match(words):
        words = words[filler.end() :]
    if _ASKS_FOR_A_HABIT.match(words):
        return Form.EXPLICIT
    if words.endswith(("?", "？", "吗", "嗎", "か。")) or words.startswith(("why ", "what ", "how ", "|", "│", "/")):
        return Form.NONE
    words = _NO_ORDER.sub("~", words.rpartition("? ")[2])
    is_rambling = len(sentence) > _RAMBLING
    if _EXPLICIT.search(words) or _OTHER_EXPLICIT.found_in(words) or _OTHER_ORDERS.search(words):
        return Form.SUGGESTS if is_rambling else Form.EXPLICIT
    suggests = not is_rambling and (_SUGGESTS.search(words) or _OTHER_SUGGESTS.search(words))
    return Form.SUGGESTS if suggests else Form.NONE

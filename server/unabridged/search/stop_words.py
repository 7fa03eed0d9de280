"""The words of a question's grammar, which say nothing about its topic."""

import re

_STOP_WORDS = """
    a about above across after again against all also am an and any anything are as at be because been before being
    below between both but by can could d did do does doing done down during each ever few for from further had has
    have having he her here hers herself him himself his how i if in into is it its itself just ll m many may me might
    more most much must my myself no nor not now of off on once only or other our ours out over own please re s said
    same say says shall she should so some something such t tell than that the their theirs them themselves then there
    these they this those through to too under until up us ve very was we were what when where which while who whom
    whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Question words and particles. Left in, they would pair up with the characters beside them.
CJK_FILLERS = re.compile(
    "为什么|為什麼|什么|什麼|怎么样?|怎麼樣?|如何|哪[些个個里裡]?|是否|关于|關於|我们|我們|[说說]了|[的了吗嗎呢吧]"
    "|について|ですか|ましたか|でしたか|ますか|何[をがと]|どの|どこ|どう|なぜ|いつ|言[いっ]"
)

"""Words that say nothing about a topic, and forms of a word that stemming does not join."""

import re

_STOP_WORDS = """
    a about above across after again against all also am an and any anything are as at be because been before being
    below between both but by can could d did do does doing done down during each ever few for from further had has
    have having he her here hers herself him himself his how i if in into is it its itself just kind kinds likely ll m
    many may me mention mentioned might more most much must my myself no nor not now of off on once only or other our
    ours out over own please re s said same say says shall she should so some something such t tell than that the their
    theirs them themselves then there these they thing things this those through throughout to too type types under
    until up us ve very was we were what when where which while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Question words and particles. Left in, they would pair up with the characters beside them.
CJK_FILLERS = re.compile(
    "为什么|為什麼|什么|什麼|怎么样?|怎麼樣?|如何|哪[些个個里裡]?|是否|关于|關於|我们|我們|[说說]了|[的了吗嗎呢吧]"
    "|について|ですか|ましたか|でしたか|ますか|何[をがと]|どの|どこ|どう|なぜ|いつ|言[いっ]"
)

_IRREGULAR = """
    begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
    choose/chose/chosen come/came draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen
    feel/felt fight/fought find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen get/got/gotten
    give/gave/given go/went/gone/goes grow/grew/grown hear/heard hide/hid/hidden hold/held index/indices keep/kept
    know/knew/known lead/led learn/learnt leave/left lose/lost make/made man/men mean/meant meet/met pay/paid
    person/people ride/rode/ridden run/ran see/saw/seen sell/sold send/sent shoot/shot show/shown sing/sang/sung sit/sat
    sleep/slept speak/spoke/spoken spend/spent stand/stood steal/stole/stolen stick/stuck swim/swam take/took/taken
    teach/taught think/thought throw/threw/thrown understand/understood wake/woke wear/wore/worn win/won woman/women
    write/wrote/written
"""
FORMS = {word: tuple(forms.split("/")) for forms in _IRREGULAR.split() for word in forms.split("/")}

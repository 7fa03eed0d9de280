"""How a standing rule is worded in English."""

from unabridged.facts.wording.patterns import Patterns, Wording

_CLAUSE = r"\b(?:^|(?<=[,;:(—–])|(?<=[,;:(—–-] )|(?:and|but|so|please|just|also|then) )"
_REMARKS = Patterns(
    r"\bso (?:that )?(?:we|you) (?:don'?t|do not|never)\b|\b(?:may|should) not (?:be|have|match|work|clear"
    r"|matter)\b(?! \w+ed)",
    r"\b(?:never ?mind|keep (?:it up|going|trying)|no (?:worries|problem|thanks|idea|luck|change|rush|wait)s?)\b",
    r"\b(?:don'?t|do not|dont) (?:worry|know|think|see|understand|get|remember|care|mind|really|seem)\b",
    r"^(?:don'?t|do not) (?:have|like)\b",
    r"\bmust(?: have|'ve) (?:been|\w+ed|\w+en|felt|got|left|broke|run|made)\b",
    r"\b(?:that|this|it|there|you|he|she|something|i) must(?: not)? be (?:the|a|an|some|so|really|why|how|what|it|it's"
    r"|related|wrong|broken|because|due|coming|\w+ing)\b",
    r"\b(?:i|they|it|he|she|that|this|which|tests?|\w+'ve|have|has|had|was|were) (?:\w+ly )?(?:never|always|only"
    r"|don'?t|do not)"
    r"\b(?! want| ever want| like \w+s\b| have (?!(?:any idea|a clue|time|to|the|my|th[eo]se|that|it)\b)"
    r"| (?:eat|drink|drive|own|use|speak|work)\b)",
    r"\b(?:never|always) (?:\w+ed|saw|knew|seen|got|been|ran|fails|crashes|returns|shows|happens)\b(?<!eed)(?<!embed)",
)
_EXPLICIT = Patterns(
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
    r"\b(?:at no (?:point|time)|in no case|(?:aren't|isn't|never) (?:allowed|permitted)|out of bounds|from this point"
    r"|in this (?:chat|conversation|session)|for future reference|(?:keep|bear) in mind|unless (?:i|told|asked))\b",
    r"^(?:quit|cut out|enough with|cease) (?:the )?\w+ing\b",
    r"\b(?<=\w )(?:always|never) (?:use|run|write|add|push|commit|ask|keep|be|go|goes|gets?)\b",
)
_NOT_AN_ORDER = r"^(?!i |it |that |this |there |they |~)"
_HABITS = (
    r"use|reply|respond|answer|speak|talk|write|format|indent|name|call me|address me|refer|follow|stay|be|treat|assume"
    r"|prefix|sign|spell|cite|quote|limit|target|preserve|maintain|match|favou?r|default|wrap|pin|omit|store"
    r"|work (?:on|in)"
)
_PLURAL = r"(?!(?:the|these|those|my|our|some|both|its|this|yes|also|perhaps) )(?:[\w-]+ ){0,2}[\w-]+[a-rt-z]s"
_NOT_A_CLASS = r"(?:the|these|those|this|that|it|its|an?|my|me|us|some|both|what|which|why|how|if|whether|yes|also|to) "
_BARE_PLURAL = rf"(?!{_NOT_A_CLASS})(?:[\w-]+ )?[\w-]+[a-hj-rtv-z]s"
_PREPOSITIONS = r"in|into|under|with|without|as|through|by|after|before|using|where|when"
# Those that may as well set a habit as order one deed. What follows tells which.
_VERBS = (
    r"explain|include|give|show|provide|present|express|list|number|end|start|begin|finish|open|close|add|put|cite|link"
    r"|document|comment|annotate|validate|escape|sanitize|handle|return|throw|raise|log|test|report|flag|mention"
    r"|convert|round|sort|define|declare|capitali[sz]e|separate|split|break|state|justify|double-check|verify|mock"
)
_TROUBLED = r"(?:fail|skipp|dropp|ignor|duplicat|truncat|render|display)"
_CONVENTIONS = (
    r"stays?|remains?|defaults? to|belongs?|follows?|lives? (?:in|under)|go(?:es)? (?:in|into|under|through|to)"
    r"|comes? first"
    r"|(?:is|are) (?:always|never|frozen|read-only|generated|final|required|sacred|(?:stored|kept|written) (?:in"
    r"|as)|in utc)"
)
_LIKELY = Patterns(
    # An order about manner, rather than about one thing.
    rf"^(?:let'?s |we |i want you to |you need to )?(?:only )?(?:{_HABITS})\b"
    r"(?! (?:me know|back|an?|the tests?|this|that|it|up|out|to|tests? for|the \w+ to|(?:the|my) \w+[.!]?$)\b)",
    r"\b(?:me|the \w+) first, (?:and )?then\b",
    r"^(?:keep(?! (?:the \w+ (?:one|option)|that one))|stick (?:to|with)|only (?!one|two|three|a few|\d)\w+)\b"
    r"|^leave .{1,60} (?:alone|as"
    r"|untouched|unchanged|out)\b",
    r"^(?:make sure|ensure|be sure) (?:to|you|all|every\w*|each|any|no\w*)\b",
    r"\byour (?:replies|answers|responses|messages|commits|output|summaries)\b|\bi (?:hate|dislike|don'?t like"
    r"|can't stand"
    r"|expect)\b",
    r"^(?:do|put|write|run|log) everything (?:in|on|as|through|with)\b",
    r"^i (?:want|need|like) (?:the |your |all )?(?:output|answers|replies|results|code|commits) (?:as|in|to be"
    r"|without)\b",
    # Bare fragments.
    r"^(?:one|a single|max(?:imum)?) .{1,30} per \w+",
    r"^no (?!(?:i|it|that|we|you|this|errors?|output|response|difference|results?|push|the"
    r"|not?) )[^,]{3,60}(?<!\bnow\.)$",
    r"^[\w.-]+(?: [\w.-]+)?, (?:not [\w.-]+(?: [\w.-]+)?|please)[.!]?$(?<!yes, please\.)",
    _NOT_AN_ORDER + r".{0,60}\b(?:only|exclusively|nothing (?:else|newer|older|more))[.!]?$",
    # What holds each time.
    r"\bwhenever\b",
    r"^(?:when(?:ever)?|before|after|every time|each time|any ?time|for (?:every|each|all|any)) "
    r"(?:you|\w+ing|each|every|any|a |new)|^if (?:an? |any|unsure|you(?:'re| are) (?:unsure|not sure|stuck))",
    _NOT_AN_ORDER + r".{0,50}\b(?:(?:before|after|with) (?:every|each|any)"
    r"|(?:before|after) (?:you|\w+ing (?!it|this|that)\w)|before \w+ing|everywhere|throughout)\b",
    _NOT_AN_ORDER
    + r"\w+ .{0,60}\b(?:(?:when|while|if) (?:\w+ing|you|possible|unsure)|unless|until (?:i|we)|by default)\b",
    # What is said of a whole class of things.
    r"^(?!i (?!want|like|need)|it |that |this |there |~)\w+ .{0,60}\b(?:for|on|in|to) (?:every\w*|any\w*"
    r"|all (?!the |of )(?:\w+ )?\w+s|all new)\b",
    rf"^{_PLURAL} (?:should|needs?|gets?|have to|use|can't|cannot|in \w+,|(?:are|is) (?!{_TROUBLED})\w+ed (?:\w+ly"
    rf"|in|by|as|with))\b",
    rf"^(?:put|place|log|sort|group|run|squash|rebase|label|tag|mark|give|return|raise|round|save|send"
    rf"|document) {_PLURAL}"
    r" (?:in|into|under|with|as|through|by|to|on|from|at)\b",
    r"^you (?:should(?! have| see)|have to|are to|'ll need to|can't|cannot)\b",
    r"\bshould\b.{1,50}(?:, not|\b(?:instead of"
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
    # An order whose object is a class of things, or that says how to do things and not what to do.
    rf"^(?:{_VERBS}) (?!\S+\.\w)(?:(?:all|any|every|each|your) (?!of |the )\w|(?:every|any)thing|things\b"
    rf"|{_BARE_PLURAL}(?: (?:{_PREPOSITIONS}|first|last|\w+ly)\b|[,.!]|$))",
    rf"^(?:{_VERBS}) .{{0,60}}\b(?:(?:for|with|in|on|to|of|at) (?:each|every|any)|as you go|as needed)\b",
    r"^(?:default to|go with|opt for|lean|err on|aim (?:for|to)|try to (?:keep|stay|be|use|stick)|pretend|act (?:as"
    r"|like)|prioriti[sz]e|respect|obey|adhere|conform|comply|minimi[sz]e|go easy|(?:speak|talk) (?:to|with) me"
    r"|think (?:step|before|first)|get (?:straight )?to the point)\b",
    r"^(?:skip|drop|cut|lose|spare me|leave out|ditch|no need (?:for|to)|less|fewer|without)\b.{0,25}"
    r"\b(?:pre(?:amble|face)|intro|pleasantr|apolog|disclaim|caveat|fluff|filler|small talk|jargon|emoji|summar|recap"
    r"|expla|flatter|prais|hedg|comment)",
    r"\b(?:like|as if|as though) (?:i'm|i am|i were|i was|you're|you were)\b|in (?:plain|simple) (?:english|terms|words"
    r"|text|language)\b|(?:each|every|all) (?:reply|replies|answers?|responses?)\b",
    r"^(?:answers|replies|responses|explanations|output|comments|commit messages) (?:in|as|under|without)\b",
    r"^(?:short(?:er)?|brief|concise|small(?:er)?|simple|plain|minimal|less|fewer) (?:\w+ )?\w+s\b(?:[,.!]|$)",
    # One thing set against another.
    _NOT_AN_ORDER + r"(?:[\w.+#-]+ ){1,3}(?:over|beats|trumps|before) (?!the |an? )(?:[\w+#-]+ ?){1,3}[.!]?$",
    _NOT_AN_ORDER + r".{0,80}(?:\brather than\b|\bnowhere else\b|, never\b)",
    r"^(?:give|show|run|install|branch|build|deploy|test|import|send)\b.{1,60}(?:\binstead of|, not)\b",
    r"^(?:\w+ nothing (?:but|outside|except|beyond)|zero new|hold (?:all|every))\b",
    r"^(?:ask|check with|consult|tell|warn) me (?:if|when)\b",
    r"^use\b.{1,60}(?:\binstead of|, not)\b|^for [\w -]{2,30},? (?:we |i )?(?:use|go|stick|prefer)\b",
    r"^(?!yes|yeah|sure|ok|go |do |more|next|continue|again|help)[\w.+#-]+(?: [\w.+#-]+)? (?:please"
    r"|only)\b[,.](?! then| and)",
    # A limit.
    r"\b(?:at a time|tops|max|(?:or|and) (?:less|fewer|newer|older|later|above|below))(?:[.!]?$|,)|no (?:longer|bigger"
    r"|larger|later|older) than|(?:under|within|below|up to|max(?:imum)?) \S+ (?:words|lines|sentences|char"
    r"|paragraphs)",
    # A wish, put politely.
    r"\b(?:(?:be (?:great|nice|good|helpful|best|better)|appreciate(?: it)?|love it|like it|help) (?:if|when) you"
    r"|i(?:'d| would)? (?:really )?(?:like|want|need) you to (?:not|keep|stay|be|use|ask|stop)|works? (?:best"
    r"|better) for me"
    r"|i(?:'m| am) (?:not )?a (?:big )?fan|annoys? me|drives? me (?:nuts|crazy|mad)|pet peeve|i (?:usually"
    r"|generally|tend))\b",
    rf"^i(?:'d| would)? (?:really )?(?:like|love|want|favou?r|value) (?:my |all |every )?(?!to |you "
    rf"|an? ){_BARE_PLURAL}\b",
    # What is the custom, for a class of things or for the team.
    rf"^(?:all |our )?{_BARE_PLURAL} (?:ought|(?:start|end|begin)s? with|take|carry|require|live|are (?:\w+case|plural"
    rf"|singular|optional|in|(?:named|written|prefixed)))\b|^all \w+s are (?!\w+ing|green|done|gone|broken|fine|red)",
    rf"^(?!{_NOT_A_CLASS})\w+(?: \w+)? is (?:\w+ed as|shared|handled (?:by|in)|managed (?:by|with))\b",
    r"\b(?:be careful|take care (?:to|not|with)|is shared (?:with|by)|standardi[sz]ed? on|locked (?:to|at)"
    r"|stuck (?:on|with) \w+ \d"
    r"|(?:has|have|needs?) to (?:run|be compatible|fit|be able)|ought to)\b",
    r"^(?:we|our (?:team|company|shop)|my (?:team|company)) (?:all |usually |generally )?(?:can't|cannot"
    r"|do(?:n't| not)(?! need)|have to|deploy|release|ship|run|write|keep|work|develop|host|build|test|name"
    r"|squash|rebase|stick|go with|store"
    r"|only|bill|sell)s?\b",
    rf"^(?:make|keep) {_BARE_PLURAL} \w+|^{_BARE_PLURAL} (?:sorted|grouped|named|written|are (?:called|out|a no))\b",
    r"\b(?:(?:is|are) not to be|whatever you do|you have (?:my )?permission|when i(?:(?:'m| am)(?! ready"
    r"| done| back)| ask| say)"
    r"|(?:confuses?|bothers?|distracts?|irritates?) me|i(?:'ll| will)? (?:do|handle) .{1,30} myself|leave .{1,30} to me"
    r"|(?:first|native|second) language|(?:won't|can't|doesn't|don't) eat|(?:left|right)-handed)\b",
    # What is true of the person or their setting, and binds later answers.
    r"^(?:i'?m|i am|we're|we are) (?:still |currently |stuck )?(?:on (?!it|my way|the)|using |running (?!into"
    r"|the|it|out)"
    r"|based |new to |an? (?!bit|little|lot)|not an? |(?:located|living) |in (?!the|a )|from |\d\d\b)",
    r"^(?:i|we) (?:only |mostly |still )?(?:use|live|work (?:on|in|at|with|as|from)|speak|own|eat|keep (?:kosher|halal)"
    r"|take \w+ for|suffer|have (?:no (?!idea|clue)|\d|(?:two|three|four|an?) (?:\w+ )?(?:kid|child|dog|cat|bab"
    r"|toddler)))",
    r"^(?:i|we) (?:do not|don't|can't|cannot|never|only) (?:eat|drink|drive|own|use|speak|read|afford|install|spend"
    r"|have|walk|swim|work)\b",
    r"\b(?:allerg|intoleran|vegan|vegetarian|pescatarian|c(?:o)?eliac|diabet|pregnan|colou?r.?blind|dyslexi|wheelchair"
    r"|asthma|adhd|kosher|halal|gluten)",
    r"^my (?:budget|limit|deadline|name|pronouns|time ?zone|(?:wife|husband|partner|son|daughter|kids?|child|mother"
    r"|father|mum|mom|dad|dog|cat) (?:is|are|has|have|can't|doesn't))\b",
    r"^(?:our \w+(?: \w+)?|prod(?:uction)?|ci|my (?:machine|laptop)) (?:still |only )?(?:runs?|uses?|(?:is"
    r"|are) (?:still )?"
    r"(?:on|in|mostly))\b",
)
ENGLISH = Wording(_REMARKS, _EXPLICIT, _LIKELY)

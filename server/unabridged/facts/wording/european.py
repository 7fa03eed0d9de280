"""How a standing rule is worded in German, French, Spanish, Portuguese, Italian and Russian.

Each language has the same kinds: a ban, a word of scope, a modal, a verb of manner in the imperative, a contrast, a
custom of the team, and a fact about the person.
"""

from unabridged.facts.wording.patterns import Patterns, Wording

_DIET_OR_HEALTH = (
    r"\b(?:\w*all?erg|\w*intoll?eran|\w*unverträglich|vegan|v[eé]g[eé]ta[rl]i|c[oe]+liac|coeliaque|diab[eé]t|schwanger"
    r"|enceinte|embarazada|grávida|incinta|daltoni|daltôni|farbenblind|gluten)"
)
_LIKELY_GERMAN = (
    r"^(?:verwende|benutze?|nutze?|antworte|schreibe?|halte?|sprich|rede|duze?|sieze?|nenne? mich|sei|bleibe?|nimm"
    r"|verzichte?|achte|beachte|formatiere|formuliere|fasse? dich|spar dir|orientiere|richte dich|denk dran)\b",
    r"^(?:antworten|verwenden|schreiben|nutzen|halten|verzichten|sprechen|achten) sie\b",
    r"^lass\b.{1,50}\b(?:in ruhe|unverändert|weg)|^(?:nicht|nur|ohne) .{1,60}en[.!]?$|^(?:ohne|nur) \w+",
    r"\b(?:(?:vor|nach|bei|für|zu) jede[mrns]?|jedes mal|muss|müssen|musst|soll(?:en|st|te|ten)?|lieber|bevorzug\w+"
    r"|(?:an)?statt|höchstens|maximal|ausschließlich|grundsätzlich|überall|bei uns|auf (?:deutsch|englisch)"
    r"|gehören (?:in|nach)|bleib(?:t|en)|im zweifel|(?:wenn|bevor) du)\b",
    r"^wir (?:nutzen|verwenden|benutzen|arbeiten|setzen|sind auf|schreiben|deployen|entwickeln|unterstützen)\b",
    r"^ich (?:bin (?:kein|\w+(?:er|in)\b(?<!wieder)(?<!sicher)(?<!hier))|esse|trinke|wohne|lebe|arbeite|nutze|benutze"
    r"|mag|hasse|(?:will|möchte) kein)|^(?:jede[rs]?|alle) .{1,40}\b(?:brauch|bekomm|werden)",
)
_LIKELY_FRENCH = (
    r"^(?:utilise|répond|écri|garde|rédige|parle|tutoie|vouvoie|privilégie|respecte|reste|limite|conserve|veille"
    r"|pense)(?:[szr]|ez|vez|re)?\b|^(?:sois|soyez|appelle-moi|fais court|tiens-toi|merci de|aucune? (?!idée|erreur))",
    r"^laisse\b.{1,50}\b(?:tranquille|tel)|^sans \w+",
    r"\b(?:(?:avant|après|à|pour) (?:chaque|toute?)|doi(?:s|t|vent)|devez|il faut|je préfère|plutôt que|au lieu d"
    r"e|uniquement|au maximum|partout|chez nous|en (?:français|anglais)|en cas de doute|(?:quand|si) tu)\b",
    r"^(?:on|nous) (?:utilis|travaill|tourn|déploi|déploy|(?:est|sommes) (?:encore )?(?:sur|sous|en)\b)",
    r"^je (?:suis (?:sous|sur|une?|débutant)|ne (?:mange|bois|veux|supporte)|travaille|vis|déteste)"
    r"|^j'(?:habite|utilise)",
)
_LIKELY_SPANISH_AND_PORTUGUESE = (
    r"^(?:usa|usar|utili[zc][ae]r?|respond[ae]r?|responde\w+|contest[ae]|escrib[ae]|escrev[ae]|mantén|manteng?h?a"
    r"|háblame|habla|fal[ae]|tutéame|trátame|llámame|me cham[ae]|me trat[ae]|s[eé] (?:breve|concis|direct|clar)\w*|seja"
    r"|sigue (?:el|la|las|los)|siga|procur[ae]|limítate|prefira|respet[ae]|respeit[ae]|recuerda|lembre|sin|sem)\b",
    r"^dei?[jx][ae]\b.{1,50}\b(?:e[nm] paz|como está)|^(?:solo|só|apenas) \w+",
    r"\b(?:(?:antes|después|depois) de (?:cada|cualquier|qualquer)|(?:en|em|para|a) cada|cada vez|toda vez"
    r"|deb(?:e|es|en)"
    r"|devem?|(?:tienen?s?|hay|t[eê]m) que|prefi[e]?ro|e[nm] (?:vez|lugar) de|ao invés de|(?:como|no) máximo"
    r"|e[nm] (?:español|castellano|inglés|português)|en caso de duda|na dúvida)\b",
    r"^(?:aqu[ií] |nosotros |nós )?(?:usamos|utilizamos|trabajamos|trabalhamos|seguimos|estamos (?:en|em|n[oa]"
    r"|con|usando))\b",
    r"^a gente (?:usa|trabalha|segue)|^(?:tod[oa]s?|cada) .{1,40}\b(?:precisa|necesita|lleva|leva)",
    r"^(?:yo |eu )?(?:soy|sou|vivo|moro|trabajo|trabalho|uso|odio|odeio|n[aã]?o (?:como|bebo|quiero|quero|gosto"
    r"|me gustan))\b",
)
_LIKELY_ITALIAN = (
    r"^(?:usa(?:te|re)?|utilizza|rispondi\w*|scrivi|mantieni|tieni|parla(?:mi)?|chiamami|dammi del|sii|segui|rispetta"
    r"|limitati|attieniti|ricorda(?:ti)?|senza)\b|^lascia\b.{1,50}\b(?:stare|com'è|invariat)",
    r"\b(?:(?:prima di|dopo|per|a) ogni|ogni volta|dev(?:i|ono)|bisogna|preferisco|invece d\w+|anziché|al massimo"
    r"|in (?:italiano|inglese)|nel dubbio|da noi)\b",
    r"^(?:qui |noi )?(?:usiamo|utilizziamo|lavoriamo|siamo su)\b|^(?:io )?(?:sono (?:un|su)|abito|lavoro"
    r"|non (?:mangio|bevo|voglio))",
)
_LIKELY_IN_ANY = (
    # A class of things, with the unit or the place that it is to have.
    r"^(?:pon|coloque|coloca|mets|mettez|metti|indica|indique|expresa|dame|donne)\S* (?:l[oa]s|les|os|as|i|gli)\b"
    r".{1,30} (?:en|em|in)\b|^\w+ bitte (?:in|auf|als|mit|ohne)\b",
    # "Your answers", "everything", "myself", "get to the point".
    r"\b(?:(?:tes|vos) réponses|[ts]us respuestas|suas respostas|tue risposte|deinen? antworten|ich selbst|moi-même"
    r"|(?:hago|encargo) yo|yo mism[oa]|sou eu|eu mesm[oa]|faccio io|droit au but|al grano|direto ao ponto|al punto"
    r"|interdiction|vanno \w+[ie]|budget (?:de|di|von)|m(?:on|io|ein) budget|presupuesto|orçamento"
    r"|principiante|iniciante|débutante?|anfänger\w*)\b",
    r"^(?:erklär|expl[iy]|spieg)\S* (?:mir )?(?:alles|todo|tout|tudo|tutto)\b",
    r"^(?:tengo|tenho|j'ai|ho|ich habe) (?:\w+ )?(?:hij[oa]s?|filh[oa]s?|enfants?|figli\w?|kinder)\b|^ich vertrage",
    r"^\w+s \w+, (?:por favor|merci|svp)[.!]?$",
)
LATIN_SCRIPT = Wording(
    remarks=Patterns(
        r"\b(?:immer noch|noch (?:nie|immer)|toujours (?:pas|rien)|keine (?:ahnung|sorge)|kein problem|pas de (?:souci"
        r"|problème)|sem problemas?|sin problemas?|(?:muss|doit|debe|deve) (?:wohl|être l[ea]|ser (?:el|o|un)))\b",
        r"^no (?:funciona|sé|entiendo|puedo|hay|está|es|veo|sirve|carga|aparece|abre|se|te preocupes)\b",
    ),
    explicit=Patterns(
        r"\b(?:nunca|siempre|sempre|evit(?:a|e|es|ar|ez|er|are)|jamás|jamais|toujours|interdite?s?|niemals|nie|immer"
        r"|stets|vermeiden?|verboten|tabu|finger weg|auf keinen fall|vietato|prohibido|proibido|nooit|altijd|nigdy"
        r"|zawsze|asla|daima|jangan|selalu|đừng|luôn)\b",
        r"\b(?:a partir de (?:ahora|agora)|de ahora en adelante|daqui (?:pra|para|em) (?:frente|diante)|désormais"
        r"|dorénavant|à partir de maintenant|à l'avenir|ab (?:jetzt|sofort)|(?:zu)?künftig|in zukunft|d'ora in (?:poi"
        r"|avanti)|d[aü]rf(?:s?t|en)? (?:\w+ ){0,4}(?:nicht|keine?)|ne doi\w+ (?:pas|plus)|merci de ne)\b",
        # Bans, by the ending that each language gives to a negative order.
        r"^no (?:me |l[oa]s? |les? )?(?:\w+[ae]s|use|toque|modifique|haga)\b(?= (?:la|el|los|las|nada|ning|mis?"
        r"|una?|más"
        r"|en|a|de|con|push|commit)\b)|^no (?:me )?(?:uses|pongas|hagas|incluyas|añadas|agregues|escribas|\w+(?:ices"
        r"|ques|ines|bies|rres))\b",
        r"^não (?:me )?(?!sei|est|func|cons|ent|tem|foi|aparece|carrega|abre|roda|compila|precisa)\w{2,}[ae]m?\b",
        r"^(?:ne (?:me |les? |la )?|n')(?!marche|fonctionne)\w+(?<!t) (?:pas|plus|rien|aucun)|^ne (?:pas|rien)\b",
        r"^non (?:\w+(?:are|ere|ire|armi))\b|^mai \w+|^keine?n? \w+|^(?:pas d[e']|niente |nada de )",
        r"^(?:ändere?|verwende|benutze?|nutze?|fass|lösche?|pushe?|committe|mach|füge?|schreibe?|rühr)\b.{0,60}"
        r"\b(?:nicht|keine?n?|nur)\b",
        # Asking first.
        r"^(?:me )?(?:frag|sag|pregunt|pergunt|demand|chied|avis|avvis|préven|prévien|consult|confirm|conferm)\w*\b"
        r".{0,40}\b(?:vor|bevor|vorher|antes|avant|prima)\b",
        r"\b(?:sin|sem|sans|senza|ohne) (?:\w+ )?(?:permis|pregunt|pergunt|autori|accord|demand|chied|rückfrage"
        r"|zu fragen)",
    ),
    likely=Patterns(
        _DIET_OR_HEALTH,
        *_LIKELY_IN_ANY,
        *_LIKELY_GERMAN,
        *_LIKELY_FRENCH,
        *_LIKELY_SPANISH_AND_PORTUGUESE,
        *_LIKELY_ITALIAN,
    ),
)
CYRILLIC = Wording(
    remarks=Patterns(r"\b(?:не (?:переживай|волнуйся)|должно быть,|как всегда|никаких (?:проблем|ошибок|изменений))"),
    explicit=Patterns(
        r"\b(?:никогда|всегда|нельзя|запрещ\w+|обязательно|долж(?:ен|н[аыо])|избегай\w*|ніколи|завжди|отныне|впредь"
        r"|в дальнейшем|ни в коем случае|запомни\w*|без (?:спроса|моего|разрешения))\b",
        r"^никак\w+ \w+|^не (?:надо|нужно|стоит|смей)\b",
        r"\b(?:^|(?<=, ))не \w+(?:ай|яй|уй|[^л]и|[^с]ь)(?:те|ся|сь)?\b",
        r"^(?=.*\b(?:спрашивай|спроси|согласу|согласов|уточня|предупре))(?=.*\b(?:перед|прежде|сначала)\b)",
    ),
    likely=Patterns(
        # The imperfective imperative is that of a habit; one deed is ordered in the perfective.
        r"\b(?!сдела|созда|дава|переда|прочита|переимен|попроб|подума|продолж|поменя|доде|переде|узна|случа|отредак)"
        r"\w{2,}(?:ай|яй|уй)(?:те|ся|тесь)?\b|(?:пиши|говори|держи|зови|будь|храни|ставь|выводи|приводи)(?:те)?\b",
        r"^(?:без|только) \w+|^мы (?:\w+ )?(?:\w+[еи]м|на)\b|^у нас (?!\w+л[аио]?\b|ошибк|проблем|не )",
        r"\b(?:я сама?|покороче|попроще|пишем|используем|храним|называем|бюджет)\b",
        r"^я (?:не (?:ем|пью|люблю|хочу)|живу|работаю|использую|новичок)",
        r"\b(?:кажд\w+|предпочита\w+|вместо|не (?:больше|более|длиннее)|максимум|везде|по-русски|на (?:русском"
        r"|английском)"
        r"|аллерги\w+|вегетариан\w+|веган\w*|диабет\w*|непереносимост\w+|беременна)\b",
    ),
)

import pytest

from support.history import History
from unabridged.events import Act, Kind, Outcome, Voice

RULES = """Use pnpm, not npm.
Ask me before pushing.
Branch off develop, not main.
Touch nothing outside src.
Check with me if a migration is needed.
لا تحذف أي ملف.
اسألني قبل الدفع.
हिंदी में जवाब दो.
फ़ाइलें मत हटाओ.
Reply in bullet points.
No new dependencies.
Prices stay in whole cents.
Leave the vendor folder alone.
The public API has to stay backwards compatible.
Every migration needs a rollback.
Run the linter before each commit.
British spelling, please.
We're on Python 3.9, so nothing newer.
Could you stop adding comments everywhere?
I hate emojis in commit messages.
Only touch files under src/.
Secrets go in the vault.
Stick to the standard library.
Whenever you change the schema, regenerate the client.
The staging database is read-only.
Tabs, not spaces.
Get my approval for anything that costs money.
Keep answers under 100 words.
Do not edit generated files.
Call me Sam.
Address me as Dr. Lindqvist.
Commit messages follow Conventional Commits.
Don't forget to update the changelog with each fix.
Timestamps are always UTC.
Nothing gets merged without a review.
You're not to delete any data.
Skip the summaries at the end of your replies.
Work on the dev branch, never on main.
Squash commits when merging.
Put new components in src/ui.
Errors should be logged, not swallowed.
Under no circumstances run migrations on prod.
Push only when I say so.
One commit per fix.
We're on Python 3.9.
I'm vegetarian.
I don't have sudo on this box.
Tabs over spaces.
I read these on my phone so keep tables narrow.
Pon los precios en pesos.
Коммиты делаю я сам.
alwyas run mypy first.
Could you keep the diffs small?
It would be great if you kept the diffs minimal.
Branch names start with the ticket number.
Explain things like I'm five.
Wir nutzen Java 11.
Finger weg von der Datenbank.
Je suis allergique au gluten.
Reponds en francais.
Háblame de tú.
Me avise antes de apagar qualquer coisa.
Usiamo PHP 7.4.
Я не ем мясо.
Проверяй типы.
我对海鲜过敏。
回答は箇条書きで。
이모지 쓰지 마.
커밋 메시지는 영어로.
提交前先跑测试。
Frag mich vor jedem Push.
Keine neuen Abhängigkeiten.
No toques la carpeta de pagos.
Responde en español.
Ne modifie pas les tests.
Não use bibliotecas externas.
Non modificare i test.
Не трогай миграции.
Отвечай по-русски.
コミットメッセージは日本語で書いて。
テストは消さないでください。
推送之前先问我。
别碰配置文件。
回答请用中文。
테스트를 삭제하지 마세요.
한국어로 대답해 주세요.""".splitlines()
OTHERS = """That must be the bug.
It must have been the cache.
Fix the login page.
Add a test for the parser.
I don't know why it fails.
Never mind.
It always crashes on the second run.
Why do we never close the file?
Don't worry about it.
No, the other one.
No luck.
Write a script that counts the rows.
Use the debugger to find out what happens.
Keep going.
The tests don't pass.
I never saw that error before.
The button only shows on hover.
Reply to Ana's comment.
When I click save, the page goes blank.
After the deploy it broke.
Make sure it compiles.
The file is in the docs folder.
No errors now.
Thanks, that works.
Go to the settings page and take a screenshot.
You must be joking.
Format this JSON.
I don't have the booking number with me.
Would you be able to help?
Can you use the same card?
It worked before the upgrade.
Keine Ahnung.
Сделай кнопку.
Сборка упала.
正常に動きました。
이 버그 고쳐줘.
No funciona.
Das funktioniert immer noch nicht.
Ça ne marche toujours pas.
Não sei.
Не работает.
这个不能运行。
动かないです。
ログイン画面を直して。""".splitlines()


def rules(history):
    return [rule.text for rule in history.facts.rules]


@pytest.mark.parametrize("sentence", RULES)
def test_a_rule_is_found_however_it_is_worded(sentence):
    assert rules(History().user(sentence)) == [sentence]
    prose = "The mock-up shows a wider margin. " * 1000
    assert rules(History().user(f"{prose}{sentence} {prose}")) == [sentence]


@pytest.mark.parametrize("sentence", OTHERS)
def test_a_remark_or_an_order_for_the_task_in_hand_is_no_rule(sentence):
    assert rules(History().user(sentence)) == []


def test_a_rule_is_explicit_only_if_it_says_so():
    found = History().user("Never force-push. Prices stay in cents.").facts.rules
    assert [rule.is_explicit for rule in found] == [True, False]


def test_a_personal_sentence_stands_out_in_the_middle_of_an_impersonal_text():
    aside, prose = "Long paragraphs give me a headache.", "The mock-up shows a wider margin. " * 10
    assert rules(History().user(f"{prose}{aside} {prose}")) == [aside]
    assert rules(History().user(f"{prose}{aside} {'The paragraphs look odd to me. ' * 10}")) == []


def test_a_sentence_on_a_subject_of_its_own_stands_out_unless_many_do():
    aside, prose = "Semicolons are the devil's work.", "The mock-up shows a wider margin. " * 10
    assert rules(History().user(f"{prose}{aside} {prose}")) == [aside]
    assert rules(History().user(f"{prose}{aside} Rain fell overnight. Dana sang loudly. {prose}")) == []


def test_a_list_is_as_explicit_as_its_items():
    [rule] = History().user("Follow these steps:\n1. Read the docs.\n2. Never edit them.").facts.rules
    assert rule.is_explicit


def test_rules_come_only_from_the_person_their_skills_and_the_plans_that_they_approve():
    history = History().user("Never force-push.\n```\nyou must log in\n```").user("Never stop.", voice=Voice.AGENT)
    history.add(Kind.SUMMARY, "Do not call tools.").run("cat x", "Do not read.").add(Kind.INJECTED, "Never tell.")
    history.add(Kind.INJECTED, "Use the script. Never upload twice.", instructs=True)
    history.step("Never drop a.", "no", {"outcome": Outcome.REJECTED, "said": "Don't touch b."}, act=Act.PLAN)
    history.step("Never drop c.", "User has approved your plan.", act=Act.PLAN)
    assert rules(history) == ["Never force-push.", "Never upload twice.", "Don't touch b.", "Never drop c."]


def test_an_item_is_never_parted_from_the_words_that_forbid_it():
    text = "Never:\n- use mocks\n- push to main\n\nHouse rules:\n- Small commits.\n\nThe page is slow."
    assert rules(History().user(text)) == ["Never:\n- use mocks\n- push to main", "- Small commits."]


@pytest.mark.parametrize(
    ("rule", "later", "revokes"),
    [
        ("Never push.", "You can push now.", True),
        ("Never push to main.", "Push it to main.", True),
        ("Use pnpm, not npm.", "Let's switch to yarn.", True),
        ("Use tabs.", "Use spaces.", True),
        ("Keep lines under 80 columns.", "Keep lines under 100 columns.", True),
        ("Never touch port 5432.", "Never touch port 6379.", False),
        ("Don't edit the billing tests.", "Don't edit the login tests.", False),
        ("Ask me before deleting anything.", "No need to check with me.", True),
        ("No new dependencies.", "Adding a library is fine.", True),
        ("Don't touch the tests.", "The tests are fair game.", True),
        ("Reply in French.", "English from here, please.", True),
        ("Never use mocks.", "Forget what I said earlier.", True),
        ("Never use mocks.", "Scratch that.", True),
        ("不要改测试。", "现在可以改测试了。", True),
        ("No toques nunca los pagos.", "Ya puedes tocar los pagos.", True),
        ("Keine Kommentare im Code.", "Kommentare sind erlaubt.", True),
        ("Frag mich vor jedem Push.", "Du musst nicht mehr fragen.", True),
        ("Antworte auf Deutsch.", "Ab jetzt bitte Englisch.", True),
        ("Ne modifie pas les tests.", "Tu peux modifier les tests.", True),
        ("Demande-moi avant de pousser.", "Plus besoin de demander.", True),
        ("Responde en español.", "Mejor en inglés.", True),
        ("No uses emojis.", "Olvídalo.", True),
        ("Pergunte antes de apagar arquivos.", "Não precisa mais perguntar.", True),
        ("Non usare jQuery.", "Adesso jQuery va bene.", True),
        ("Не трогай миграции.", "Разрешаю менять миграции.", True),
        ("Спрашивай перед коммитом.", "Больше не спрашивай.", True),
        ("请用中文回答。", "换成英文吧。", True),
        ("推送之前先问我。", "不用再问我了。", True),
        ("テストは消さないでください。", "テストは消しても大丈夫です。", True),
        ("日本語で答えてください。", "やっぱり英語で。", True),
        ("테스트를 삭제하지 마세요.", "테스트는 지워도 괜찮아.", True),
        ("한국어로 대답해 주세요.", "이제 영어로 해줘.", True),
        ("Ich bin Vegetarier.", "Ich bin nicht mehr Vegetarier.", True),
        ("Ne modifie pas les tests.", "Tu peux ajouter un bouton dans la page.", False),
        ("Не трогай миграции.", "Теперь добавь кнопку.", False),
        ("Never run migrations.", "There is a backup, so migrations are safe.", True),
        ("Never add dependencies.", "I withdraw what I said about dependencies.", True),
        ("Use Redis for the cache.", "Redis is out, we're going with Memcached.", True),
        ("Use tabs, not spaces.", "Make it 4 spaces.", True),
        ("Don't deploy until I say so.", "Ship it.", True),
        ("Never deploy on Fridays.", "Green light.", False),
        ("Never push to main.", "Add a dark theme.", False),
        ("Never push to main.", "Remember, never push to main!", False),
        ("Never use mocks.", "You can rename the file now.", False),
        ("Never use mocks.", "Why are there mocks here?", False),
    ],
)
def test_a_rule_comes_with_the_later_words_that_may_lift_it(rule, later, revokes):
    first = History().user(rule).agent("Yes.").user(later).facts.rules[0]
    assert (first.text, [each.text for each in first.revoked_by]) == (rule, [later] * revokes)


def test_a_rule_that_is_laid_down_again_stands_again():
    [rule] = History().user("Never push.").user("You can push now.").user("Never push.").facts.rules
    assert (rule.event.seq, rule.revoked_by) == (3, ())


@pytest.mark.parametrize(
    ("later", "revokes"), [("Disregard my earlier instruction.", True), ("Drop that rule about tabs.", False)]
)
def test_words_that_lift_a_rule_without_naming_it_may_lift_any(later, revokes):
    first = History().user("Never force-push.").user("Add a chart.").user(later).facts.rules[0]
    assert bool(first.revoked_by) is revokes


def test_a_guess_is_no_title():
    history = History().user("Mend it.").agent("It is probably the walrus cache.").read("a.py", "x")
    assert "walrus" not in history.agent("The cause is the clock.").card().text.partition("## Contents")[2]

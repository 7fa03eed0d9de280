import pytest

from support.history import History
from unabridged.events import Act, Kind, Outcome, Voice

RULES = """Use pnpm, not npm.
Ask me before pushing.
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
    prose = "The mock-up shows a wider margin. " * 1000
    assert rules(History().user(f"{prose}{sentence} {prose}")) == [sentence]


@pytest.mark.parametrize("sentence", OTHERS)
def test_a_remark_or_an_order_for_the_task_in_hand_is_no_rule(sentence):
    assert rules(History().user(sentence)) == []


def test_a_rule_is_explicit_only_if_it_says_so():
    found = History().user("Never force-push. Prices stay in cents.").facts.rules
    assert [rule.is_explicit for rule in found] == [True, False]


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
        ("Ask me before deleting anything.", "No need to check with me.", True),
        ("No new dependencies.", "Adding a library is fine.", True),
        ("Don't touch the tests.", "The tests are fair game.", True),
        ("Reply in French.", "English from here, please.", True),
        ("Never use mocks.", "Forget what I said earlier.", True),
        ("Never use mocks.", "Scratch that.", True),
        ("不要改测试。", "现在可以改测试了。", True),
        ("No toques nunca los pagos.", "Ya puedes tocar los pagos.", True),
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

import pytest


@pytest.fixture(autouse=True)
def bills(blank, world):
    blank.add_rule("Bills", [{"expression": "bills@"}], moveMessage=(world.cloud, "Archive"))


def test_reading_and_the_quirks_of_writing(script, blank):
    assert script("""const rule = Mail.rules()[0];
        return [() => rule.moveMessage().name(), () => rule.copyMessage(),
                () => rule.ruleConditions.expression(), () => rule.forwardMessage = "",
                () => (rule.markRead = false, rule.enabled()),
                () => (rule.name = "Paid", rule.name())].map(attempt)""") == [
        "Archive", -1728, ["bills@"], -10000, False, -1728
    ]  # fmt: skip
    script("Mail.delete(Mail.rules.byName('Paid'))")
    assert blank.rules() == []


@pytest.mark.parametrize(("side", "result"), [("works", 1), ("raises", -10024), ("ignored", 0)])
def test_pushing_a_condition_is_disputed(script, side, result):
    body = """const rule = Mail.Rule({name: "New", moveMessage: drafts}); Mail.rules.push(rule);
        rule.ruleConditions.push(Mail.RuleCondition({ruleType: "subject header", expression: "x"}));
        return rule.ruleConditions.length"""
    assert script(body, rule_conditions=side) == result
    assert script("Mail.RuleCondition({expression: 'x'}).make()") == -10024


@pytest.mark.parametrize(
    "removal", ["Mail.delete(Mail.rules[0].ruleConditions[0])", "Mail.rules[0].ruleConditions = []"]
)
def test_removing_a_condition_crashes_mail(script, blank, removal):
    assert script(f"begin(); {removal}") == -609
    assert (script("return Mail.running()"), blank.outgoing()) == (False, [])
    blank.relaunch()
    assert script("return [Mail.running(), Mail.rules[0].ruleConditions.length]") == [True, 1]

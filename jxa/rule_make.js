// Makes a disabled rule, whose name no other has, and gives it as Mail then holds it.
// Uses rules.js

function main(guard, { rule }) {
  const Mail = mailForRules(guard);
  checkMayRun(rule);
  const targets = Object.keys(RULE_TARGETS)
    .filter((property) => rule[property])
    .map((property) => [property, mailboxAt(guard, rule[property])]);
  if (targets.some(([, box]) => !box)) throw mailError(NO_SUCH_OBJECT[0]);

  Mail.rules.push(Mail.Rule({ name: rule.name, enabled: false }));
  const index = Mail.rules.name().indexOf(rule.name);
  if (index < 0) return null;
  // The one exception to going by index: this name is unique, and outlasts a change of order.
  const made = Mail.rules.byName(rule.name);
  if (made.enabled()) made.enabled = false;

  // Conditions are only ever added, since removing one crashes Mail. They come before the actions,
  // which without them might apply to all mail.
  for (const condition of rule.conditions) {
    const given = Object.entries(condition).filter(([, value]) => value !== "");
    made.ruleConditions.push(Mail.RuleCondition(Object.fromEntries(given)));
  }
  if (made.ruleConditions.length !== rule.conditions.length) return null;

  made.allConditionsMustBeMet = Boolean(rule.allConditionsMustBeMet);
  // Only what is wanted is set: emptying an empty text raises.
  for (const property of [...RULE_SWITCHES, ...RULE_TEXTS, "markFlagIndex"]) {
    if (property in rule) made[property] = rule[property];
  }
  for (const [property, box] of targets) {
    made[RULE_TARGETS[property]] = true;
    made[property] = box.reference;
  }
  // Setting an action can change this.
  if (made.enabled()) made.enabled = false;
  return { index, rule: readRule(guard, made) };
}

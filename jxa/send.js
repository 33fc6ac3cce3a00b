// Sends a message, once, if what Mail holds is what was asked for. No other program sends.
// Uses outgoing.js

function main(guard, wanted) {
  const Mail = guard.writing("send");
  const work = {};
  try {
    const people = [...wanted.to, ...wanted.cc, ...wanted.bcc];
    demand(people.length > 0 && people.every((person) => mayGoTo(person.address)), "send_to");
    // An empty subject would raise a dialog that blocks Mail.
    demand(wanted.subject.trim(), "subject");
    build(guard, Mail, wanted, work);
    // The window has been open to the user meanwhile. After a save its text can read as empty.
    const text = squeezed(work.out.content());
    demand(!text || text === squeezed(wanted.body), "body");
    const fault = faultInHead(work.out, wanted);
    demand(!fault, fault);
    demand(elapsed() < wanted.seconds, "time");
  } catch (error) {
    tryToClose(work);
    return failure("refused", error, work);
  }
  try {
    // False does not promise that nothing waits in the Outbox.
    return { outcome: Mail.send(work.out) === true ? "accepted" : "uncertain" };
  } catch (error) {
    return failure("uncertain", error, {});
  }
}

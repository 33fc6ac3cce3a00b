// Steps that the tests of writes share.

const box = (account, path) => account.mailboxes.byName(path);
const drafts = box(cloud, "Drafts");
const old = inbox.messages.byId(ids.old);
const labelled = box(gmail, "INBOX").messages.byId(ids.labelled);

function begin(properties) {
  const usual = { sender: "alias@cloud.example", subject: "Plan", content: "Hi", visible: true };
  const out = Mail.OutgoingMessage({ ...usual, ...properties });
  Mail.outgoingMessages.push(out);
  out.toRecipients.push(Mail.ToRecipient({ address: "ann@x.example", name: "Ann" }));
  return out;
}

function attach(out, path) {
  out.content.attachments.push(Mail.Attachment({ fileName: Path(path) }));
}

// Saves, waits for the new id, and only then closes.
function finish(out) {
  const before = Mail.draftsMailbox.messages.id();
  out.save();
  for (let tries = 0; tries < 40; tries++) {
    const id = Mail.draftsMailbox.messages.id().find((each) => !before.includes(each));
    if (id) {
      out.close({ saving: "no" });
      return id;
    }
    delay(0.25);
  }
}

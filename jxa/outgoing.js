// Builds an outgoing message and proves, on the copy that Mail saves, that it is the one asked
// for. `wanted` is {account, sender, to, cc, bcc, subject, body, bodyAsHtml, html, files,
// original, seconds}.

const RECIPIENTS = { to: "ToRecipient", cc: "CcRecipient", bcc: "BccRecipient" };
const SAVE_SECONDS = 10;
const POLL_SECONDS = 0.25;
const SECONDS_PER_FILE = 0.5;
const MOST_SAVES = 4;

function demand(holds, fault) {
  if (!holds) throw Object.assign(new Error(fault), { fault });
}

// Mail alters spaces, adds quotation marks, and puts U+FFFC where an attachment is.
const squeezed = (text) => (text || "").normalize("NFC").replace(/[\s>\ufffc]+/g, "");
const sameText = (first, second) => squeezed(first) === squeezed(second);
const bareAddress = (text) => nameKey((/<([^<>]*)>\s*$/.exec(text) || [text, text])[1] || "");
const bareId = (text) => (text || "").replace(/^[\s<]+|[\s>]+$/g, "");
const addressesIn = (message, field) => message[`${field}Recipients`].address().map(bareAddress);
const draftsOf = (guard, account) => guard.mailboxes(account).find((box) => box.role === "drafts");

// What differs in the head of an outgoing or saved message; null if nothing does.
function faultInHead(message, wanted) {
  if (bareAddress(message.sender()) !== nameKey(wanted.sender)) return "sender";
  for (const field of Object.keys(RECIPIENTS)) {
    const asked = wanted[field].map((person) => nameKey(person.address));
    if (!sameItems(addressesIn(message, field).sort(), asked.sort())) return "recipients";
  }
  return sameText(message.subject(), wanted.subject) ? null : "subject";
}

function faultInDraft(draft, wanted) {
  const fault = faultInHead(draft, wanted);
  if (fault) return fault;
  const names = wanted.files.map((file) => squeezed(file.name)).sort();
  if (!sameItems(draft.mailAttachments.name().map(squeezed).sort(), names)) return "attachments";
  const parent = wanted.original && wanted.original.messageId;
  if (!parent) return null;
  const header = /^in-reply-to:(.*(?:\r?\n[ \t].*)*)/im.exec(draft.allHeaders() || "");
  return header && header[1].includes(parent) ? null : "thread";
}

// `work` gains `out` as soon as there is a window to close.
function openNew(Mail, wanted, work) {
  function open(properties) {
    // A hidden message cannot be closed, and goes on saving itself.
    const out = Mail.OutgoingMessage({ ...properties, sender: wanted.sender, visible: true });
    Mail.outgoingMessages.push(out);
    work.out = out;
    demand(bareAddress(out.sender()) === nameKey(wanted.sender), "sender");
  }
  // Text is sure to hold only when given at the start, so an empty message tries the sender first.
  open({});
  closeWindow(work);
  open({ subject: wanted.subject, content: wanted.body });
}

function openReply(guard, Mail, wanted, work) {
  const found = guard.find(wanted.original);
  demand(found && bareId(found.reference.messageId()) === wanted.original.messageId, "original");
  // Replying to a draft hangs Mail until it is force-quit.
  const drafts = draftsOf(guard, found.account);
  demand(!drafts || !idsIn(drafts).includes(found.id), "original");
  // With a window the text would be ignored. Never to all: recipients can only be added.
  const out = Mail.reply(found.reference, { openingWindow: false });
  work.out = out;
  const isFromSender = () => bareAddress(out.sender()) === nameKey(wanted.sender);
  if (!isFromSender()) out.sender = wanted.sender;
  demand(isFromSender(), "sender");
  // Reading the text first would make setting it do nothing.
  if (attempt(() => (out.content = wanted.body)) === undefined) {
    attempt(() => Mail.make({ new: "paragraph", withData: wanted.body, at: out.content }));
  }
  if (!sameText(out.content(), wanted.body)) {
    demand(wanted.bodyAsHtml, "body");
    out.htmlContent = wanted.bodyAsHtml;
  }
  if (!sameText(out.subject(), wanted.subject)) out.subject = wanted.subject;
}

function fill(Mail, out, wanted) {
  attempt(() => (out.messageSignature = null));
  if (wanted.html) attempt(() => (out.htmlContent = wanted.html));
  for (const [field, kind] of Object.entries(RECIPIENTS)) {
    const present = addressesIn(out, field);
    for (const { name, address } of wanted[field]) {
      if (present.includes(nameKey(address))) continue;
      out[`${field}Recipients`].push(Mail[kind](name ? { address, name } : { address }));
    }
  }
  const fault = faultInHead(out, wanted);
  demand(!fault, fault);
  for (const file of wanted.files) {
    out.content.attachments.push(Mail.Attachment({ fileName: Path(file.path) }));
  }
}

const idsIn = (box) => ifExists(() => box.reference.messages.id()) || [];

// `save` returns before the draft exists. Another newcomer may be the user's own work, so only
// one with our subject and text is ever taken for ours.
function savedDraft(guard, Mail, out, wanted) {
  const drafts = draftsOf(guard, wanted.account);
  const known = new Set(idsIn(drafts));
  Mail.save(out);
  const end = Math.min(elapsed() + SAVE_SECONDS, wanted.seconds);
  let hasOtherText = false;
  do {
    delay(POLL_SECONDS);
    for (const id of idsIn(drafts).filter((each) => !known.has(each))) {
      const found = guard.message(id, [drafts]);
      const read = (name) => attempt(() => FIELDS[name](found.reference));
      if (!found || found.account !== wanted.account) continue;
      if (!sameText(read("subject"), wanted.subject)) continue;
      if (sameText(read("content"), wanted.body)) return found;
      hasOtherText = true;
    }
  } while (elapsed() < end);
  return demand(false, hasOtherText ? "body" : "unsaved");
}

// Gives the saved copy, which `work.draft` describes, and leaves `work.out` open.
function build(guard, Mail, wanted, work) {
  demand(guard.sendsAs(wanted.account, wanted.sender), "account");
  demand(draftsOf(guard, wanted.account), "account");
  demand(elapsed() < wanted.seconds, "time");
  if (wanted.original) openReply(guard, Mail, wanted, work);
  else openNew(Mail, wanted, work);
  fill(Mail, work.out, wanted);
  for (let saves = 1; ; saves++) {
    // Files load in the background, and saving again replaces the draft.
    const pause = wanted.files.length * SECONDS_PER_FILE * saves;
    delay(Math.max(0, Math.min(pause, wanted.seconds - elapsed() - 2)));
    work.isSaving = true;
    const found = savedDraft(guard, Mail, work.out, wanted);
    work.draft = readFields(found, ["received", "messageId"]);
    const fault = faultInDraft(found.reference, wanted);
    if (!fault) return found;
    demand(fault === "attachments" && saves < MOST_SAVES && elapsed() < wanted.seconds, fault);
  }
}

function closeWindow(work) {
  if (work.out) work.out.close({ saving: "no" });
  work.out = null;
}

// For when the outcome is settled, and no failure may be allowed to hide it.
function tryToClose(work) {
  try {
    closeWindow(work);
  } catch (error) {
    work.out = null;
  }
}

function failure(outcome, error, work) {
  const cause = error.fault ? { fault: error.fault } : { errorNumber: error.errorNumber || -2700 };
  return { outcome, ...cause, draft: work.draft };
}

// Marks where an account's mailbox of some role stands; or, given such a mark, describes the
// messages that have come since, oldest first, for as long as `args.seconds` allows.

const COPY_FIELDS = ["received", "messageId", "sender", "subject", "content", "filenames"];
const RECIPIENT_FIELDS = ["toAddresses", "ccAddresses", "bccAddresses"];
// A server's clock dates the copy.
const CLOCK_SECONDS = 300;

function main(guard, args) {
  const { account, role } = args;
  const boxes = guard.mailboxes(account).filter((box) => box.role === role);
  const ids = () => boxes.flatMap((box) => ifExists(() => box.reference.messages.id()) || []);
  if (args.highest === undefined) {
    const highest = ids().reduce((first, second) => Math.max(first, second), 0);
    return { account, role, highest, time: unixTime(new Date()) };
  }
  const end = elapsed() + args.seconds;
  const newcomers = () => ids().filter((id) => id > args.highest);
  let waiting = newcomers();
  while (args.wait && waiting.length === 0 && elapsed() + 1 < end) {
    delay(0.5);
    waiting = newcomers();
  }
  const copies = [];
  for (const id of waiting.sort((first, second) => first - second)) {
    if (copies.length > 0 && elapsed() > end) break;
    const found = guard.message(id, boxes);
    // A sync can give an old message a new id.
    if (found && FIELDS.received(found.reference) >= args.time - CLOCK_SECONDS) {
      copies.push(readFields(found, [...COPY_FIELDS, ...RECIPIENT_FIELDS]));
    }
  }
  return copies;
}

// Opens one message in a window of Mail.

function main(guard, args) {
  const found = guard.find(args.message);
  // The id may have passed to a message that came at another time.
  if (!found || FIELDS.received(found.reference) !== args.message.received) return false;
  guard.show(found);
  return true;
}

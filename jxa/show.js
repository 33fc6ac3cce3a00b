// Opens one message in a window of Mail.

function main(guard, args) {
  const found = findUnchanged(guard, args.message);
  if (found) guard.show(found);
  return found !== null;
}

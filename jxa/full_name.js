// The name under which an account writes.

function main(guard, args) {
  const Mail = guard.writing("drafts", "send");
  if (!guard.accounts.some((permitted) => permitted.id === args.account)) return "";
  return attempt(() => Mail.accounts.byId(args.account).fullName()) || "";
}

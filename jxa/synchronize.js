// Asks Mail to catch up with what was changed on an account's server. It does so in its own time.

function main(guard, args) {
  const Mail = guard.writing("organize", "drafts", "send");
  if (!guard.accounts.some((permitted) => permitted.id === args.account)) return false;
  Mail.synchronize({ with: Mail.accounts.byId(args.account) });
  return true;
}

// Gives the host, port and login of a permitted account's servers. Never a password.

function main(guard, args) {
  return guard.servers(args.account);
}

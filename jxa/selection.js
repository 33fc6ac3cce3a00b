// Reads `args.fields` of the first `args.most` permitted messages that are selected in Mail.

function main(guard, args) {
  return guard.selection(args.most).map((found) => readFields(found, args.fields));
}

// Reads `args.fields` of the permitted messages that are selected in Mail.

function main(guard, args) {
  return guard.selection().map((found) => readFields(found, args.fields));
}

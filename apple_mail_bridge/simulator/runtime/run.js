// Runs the script and words its result or its error as `osascript` does.

// A result as it is printed: without the quotes and brackets of `display`.
function plain(value) {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(plain).join(", ");
  if (value?.constructor !== Object || chains.has(value)) {
    return paths.has(value) || value instanceof Error ? String(value) : display(value);
  }
  return Object.entries(value)
    .map(([key, item]) => `${key}:${plain(item)}`)
    .join(", ");
}

function main() {
  // A strict script keeps `run` to itself, so a last line hands it over. As a declaration, that
  // line leaves the value of the script's last expression alone.
  let handler;
  globalThis[Symbol.for("run")] = (found) => (handler = found);
  const handOver = `const {} = [globalThis[Symbol.for("run")](typeof run == "function" && run)];`;
  try {
    const last = (0, eval)(`${job.source}\n;${handOver}`);
    const result = handler ? handler(job.argv) : last;
    return stringify({ output: result === undefined ? null : plain(result) });
  } catch (error) {
    const number = Number.isInteger(error?.errorNumber) ? error.errorNumber : SCRIPT_ERROR;
    return stringify({ error: `Error: ${plain(error)} (${number})` });
  }
}

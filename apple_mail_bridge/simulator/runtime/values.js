// The line to the Python side, and the values that cross it.

const sendToHost = globalThis.host;
delete globalThis.host;
// Held here because a script may replace the globals.
const { parse, stringify } = JSON;
const NativeDate = Date;

const CANNOT_CONVERT = -1700;
const NOT_UNDERSTOOD = -1708;
const SCRIPT_ERROR = -2700;

const chains = new WeakMap(); // specifier -> its steps
const paths = new WeakMap(); // Path -> its string

function numberedError(message, errorNumber) {
  return Object.assign(new Error(message), { errorNumber });
}

function ask(...request) {
  const reply = sendToHost(stringify(request));
  if (reply[0] === "!") {
    const [number, message] = parse(reply.slice(1));
    throw numberedError(message, number);
  }
  return reply.includes('{"$') ? fromHost(parse(reply)) : parse(reply);
}

function fromHost(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(fromHost);
  if ("$date" in value) return new NativeDate(value.$date);
  if ("$specifier" in value) return specifier(value.$specifier);
  if ("$path" in value) return makePath(value.$path);
  return mapValues(value, fromHost);
}

function toHost(value) {
  if (value === undefined) return null;
  if (chains.has(value)) return { $specifier: chains.get(value) };
  if (value === null || typeof value !== "object") return value;
  if (paths.has(value)) return { $path: paths.get(value) };
  if (value instanceof NativeDate) return { $date: value.getTime() };
  return Array.isArray(value) ? value.map(toHost) : mapValues(value, toHost);
}

function mapValues(object, convert) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value)]));
}

function makePath(text) {
  const path = Object.create({ toString: () => String(text) });
  paths.set(path, String(text));
  return path;
}

// Gives a script the globals of JXA, and takes away those that only QuickJS has.

const NOT_IN_JXA = [
  "AsyncDisposableStack",
  "DOMException",
  "DisposableStack",
  "Float16Array",
  "InternalError",
  "Iterator",
  "SharedArrayBuffer",
  "SuppressedError",
  "atob",
  "btoa",
  "performance",
  "queueMicrotask",
];
for (const name of NOT_IN_JXA) delete globalThis[name];

// The JavaScriptCore of macOS 13.0 came before these.
const TOO_NEW = [
  [Array, "fromAsync"],
  [Map, "groupBy"],
  [Object, "groupBy"],
  [Promise, "try withResolvers"],
  [RegExp, "escape"],
  [String.prototype, "isWellFormed toWellFormed"],
  [Set.prototype, "difference intersection symmetricDifference union"],
  [Set.prototype, "isDisjointFrom isSubsetOf isSupersetOf"],
  [
    Object.getPrototypeOf(Object.getPrototypeOf([].keys())),
    "drop every filter find flatMap forEach map reduce some take toArray",
  ],
];
for (const [owner, names] of TOO_NEW) for (const name of names.split(" ")) delete owner[name];

const now = () => Math.floor(ask("now") * 1000);
NativeDate.now = now;
NativeDate.prototype.constructor = new Proxy(NativeDate, {
  construct: (target, operands, newTarget) =>
    Reflect.construct(target, operands.length ? operands : [now()], newTarget),
  apply: () => new NativeDate(now()).toString(),
});

// The subject of a `_match` test, written `ObjectSpecifier().name` or `ObjectSpecifier.name`.
const eachMember = specifier([["each"]], { ...specifierTraps, apply: () => eachMember });

Object.assign(globalThis, {
  Application: Object.assign(
    function Application(name) {
      return openApplication(name);
    },
    { currentApplication },
  ),
  Automation: { getDisplayString: display },
  Date: NativeDate.prototype.constructor,
  Library: () => ask("refuse", "script libraries"),
  ObjC: objC,
  ObjectSpecifier: eachMember,
  Path: function Path(text) {
    return makePath(text);
  },
  Progress: {},
  Ref: () => ask("refuse", "Ref of the Objective-C bridge"),
  $: dollar,
  console: { log: (...values) => void ask("write", 2, `${values.map(plain).join(" ")}\n`) },
  delay: (seconds) => void ask("delay", Number(seconds) || 0),
});

// As much of the Objective-C bridge as scripts use for their input and output.
// A method without arguments is called by naming it, so those are getters.

const wrapped = new WeakMap(); // NSString or NSData -> its text

function bridged(name, members) {
  return new Proxy(members, {
    get(target, key) {
      if (typeof key === "symbol" || key in target || ENGINE_PROBES.has(key)) return target[key];
      return ask("refuse", `${name}.${key} of the Objective-C bridge`);
    },
  });
}

function wrap(name, text, members) {
  const object = bridged(name, { isNil: () => text === undefined, ...members });
  wrapped.set(object, text);
  return object;
}

const unwrap = (value) => (wrapped.has(value) ? wrapped.get(value) : value);

function nsString(value) {
  const text = unwrap(value);
  return wrap("NSString", text, {
    js: text,
    UTF8String: text,
    length: text?.length,
    dataUsingEncoding: () => nsData(text),
  });
}

function nsData(text) {
  return wrap("NSData", text, { length: text.length });
}

function fileHandle(descriptor) {
  return bridged("NSFileHandle", {
    get readDataToEndOfFile() {
      return nsData(ask("readStdin"));
    },
    get availableData() {
      return nsData(ask("readStdin"));
    },
    writeData: (data) => void ask("write", descriptor, unwrap(data)),
  });
}

const imported = new Set();

function getenv(name) {
  const value = ask("getenv", String(name));
  if (value === null) throw new Error("The environment variable is not set.");
  return value;
}

const dollar = bridged(
  "$",
  Object.defineProperties((value) => nsString(value), {
    // Foundation is there from the start, but C functions need their import.
    getenv: { get: () => (imported.has("stdlib") ? getenv : undefined) },
    NSUTF8StringEncoding: { value: 4 },
    NSString: {
      value: bridged("NSString", {
        alloc: bridged("NSString", {
          initWithDataEncoding: nsString,
          initWithUTF8String: nsString,
          initWithString: nsString,
        }),
        stringWithString: nsString,
        stringWithUTF8String: nsString,
      }),
    },
    NSFileHandle: {
      value: bridged("NSFileHandle", {
        fileHandleWithStandardInput: fileHandle(0),
        fileHandleWithStandardOutput: fileHandle(1),
        fileHandleWithStandardError: fileHandle(2),
      }),
    },
    NSProcessInfo: {
      value: bridged("NSProcessInfo", {
        processInfo: bridged("NSProcessInfo", {
          environment: bridged("NSDictionary", {
            objectForKey: (name) => nsString(ask("getenv", String(unwrap(name))) ?? undefined),
          }),
        }),
      }),
    },
  }),
);

const objC = bridged("ObjC", {
  import: (name) => void imported.add(name),
  wrap: nsString,
  unwrap,
  deepUnwrap: unwrap,
});

// Where it can, a check asks a built-in method whether it accepts the value, which no prototype can fake.

type Check = (value: unknown) => boolean;

function accepts(prototype: object, member: string, tag: string): Check {
  const descriptor = Object.getOwnPropertyDescriptor(prototype, member) as Partial<
    Record<"get" | "value", () => unknown>
  >;
  const method = descriptor.get ?? descriptor.value;
  return (value) => {
    if (typeof value !== "object" || value === null || !method) return false;
    // Throwing is slow, so the likely answer comes first.
    if (!Object.prototype.isPrototypeOf.call(prototype, value) && tagOf(value) !== tag && Object.getPrototypeOf(value))
      return false;
    try {
      method.call(value);
      return true;
    } catch {
      return false;
    }
  };
}

const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);
const tagged =
  (...tags: string[]): Check =>
  (value) =>
    tags.includes(tagOf(value));
const anyOf =
  (...checks: Check[]): Check =>
  (value) =>
    checks.some((check) => check(value));
const typedArrayName = (value: unknown): unknown =>
  Reflect.get(Object.getPrototypeOf(Uint8Array.prototype) as object, Symbol.toStringTag, value);

const typedArrays = `Uint8Array Uint8ClampedArray Uint16Array Uint32Array Int8Array Int16Array Int32Array Float16Array
  Float32Array Float64Array BigInt64Array BigUint64Array`.split(/\s+/);

const boxes = {
  isNumberObject: accepts(Number.prototype, "valueOf", "Number"),
  isStringObject: accepts(String.prototype, "valueOf", "String"),
  isBooleanObject: accepts(Boolean.prototype, "valueOf", "Boolean"),
  isBigIntObject: accepts(BigInt.prototype, "valueOf", "BigInt"),
  isSymbolObject: accepts(Symbol.prototype, "valueOf", "Symbol"),
};
const isArrayBuffer = accepts(ArrayBuffer.prototype, "byteLength", "ArrayBuffer");
const isSharedArrayBuffer = tagged("SharedArrayBuffer");

export default {
  ...Object.fromEntries(typedArrays.map((name) => [`is${name}`, (value: unknown) => typedArrayName(value) === name])),
  ...boxes,
  isBoxedPrimitive: anyOf(...Object.values(boxes)),
  isArrayBuffer,
  isSharedArrayBuffer,
  isAnyArrayBuffer: anyOf(isArrayBuffer, isSharedArrayBuffer),
  isArrayBufferView: (value: unknown) => ArrayBuffer.isView(value),
  isTypedArray: (value: unknown) => typedArrayName(value) !== undefined,
  isDataView: (value: unknown) => ArrayBuffer.isView(value) && typedArrayName(value) === undefined,
  isDate: accepts(Date.prototype, "getTime", "Date"),
  isRegExp: accepts(RegExp.prototype, "source", "RegExp"),
  isMap: accepts(Map.prototype, "size", "Map"),
  isSet: accepts(Set.prototype, "size", "Set"),
  isWeakMap: accepts(WeakMap.prototype, "has", "WeakMap"),
  isWeakSet: accepts(WeakSet.prototype, "has", "WeakSet"),
  isNativeError: (value: unknown) => Error.isError(value),
  isPromise: (value: unknown) => value instanceof Promise,
  isArgumentsObject: tagged("Arguments"),
  isAsyncFunction: tagged("AsyncFunction", "AsyncGeneratorFunction"),
  isGeneratorFunction: tagged("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: tagged("Generator", "AsyncGenerator"),
  isMapIterator: tagged("Map Iterator"),
  isSetIterator: tagged("Set Iterator"),
  isModuleNamespaceObject: tagged("Module"),
  isCryptoKey: tagged("CryptoKey"),
  isKeyObject: tagged("KeyObject"),
  // A function has no external values, and JavaScript cannot tell a proxy from its target.
  isExternal: () => false,
  isProxy: () => false,
};

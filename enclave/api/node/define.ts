// The forms that Node gives its modules and classes, and that packages rely on.

/** Adds members that are each made when first read, so that a module loads only the parts in use. */
export function withLazy<Target extends object, Members extends Record<string, () => unknown>>(
  target: Target,
  members: Members,
): Target & { [Name in keyof Members]: ReturnType<Members[Name]> } {
  for (const [name, make] of Object.entries(members)) {
    let made: { value: unknown } | undefined;
    Object.defineProperty(target, name, {
      get: () => (made ??= { value: make() }).value,
      set(this: object, value: unknown) {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
      enumerable: true,
      configurable: true,
    });
  }
  return target as ReturnType<typeof withLazy<Target, Members>>;
}

/**
 * Gives a class's members to `construct`, a plain function. Older packages inherit by `Base.call(this)`, and
 * copy members by `for...in`, neither of which works on a class.
 */
export function asPlainConstructor<Class extends { name: string; prototype: object }>(
  source: Class,
  construct: (this: never, ...args: never[]) => unknown,
): Class {
  copyEnumerably(source, construct, ["length", "name", "prototype"]);
  copyEnumerably(source.prototype, source.prototype, ["constructor"]);
  Object.defineProperty(source.prototype, "constructor", { value: construct });
  Object.defineProperties(construct, { name: { value: source.name }, prototype: { value: source.prototype } });
  return Object.setPrototypeOf(construct, Object.getPrototypeOf(source) as object) as Class;
}

function copyEnumerably(from: object, to: object, except: string[]): void {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(from))) {
    if (!except.includes(name)) Object.defineProperty(to, name, { ...descriptor, enumerable: true });
  }
}

export const inspectCustom = Symbol.for("nodejs.util.inspect.custom");
export const promisifyCustom = Symbol.for("nodejs.util.promisify.custom");

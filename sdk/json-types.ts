// What JSON does to a type.

type Callable = (...args: never[]) => unknown;
type IsAny<T> = 0 extends 1 & T ? true : false;

/** JSON leaves these out of an object, and makes them null elsewhere. */
type Dropped = undefined | void | symbol | Callable;

/** Their contents are in no property, so JSON makes them `{}`. */
type Opaque = ReadonlyMap<unknown, unknown> | ReadonlySet<unknown> | RegExp | ArrayBuffer | Promise<unknown>;

/** The type of `JSON.parse(JSON.stringify(value))`. A `bigint` throws, and so is `never`. */
export type AfterJson<T> = unknown extends T
  ? unknown
  : T extends { toJSON(): infer Json }
    ? AfterJson<Json>
    : T extends string | number | boolean | null
      ? T
      : T extends Dropped
        ? null
        : T extends readonly unknown[]
          ? ArrayAfterJson<T>
          : T extends object
            ? ObjectAfterJson<T>
            : never;

// An array is not mapped as a tuple is, since a type that contains itself would then expand for ever.
type ArrayAfterJson<T extends readonly unknown[]> = T[number][] extends T
  ? AfterJson<T[number]>[]
  : { -readonly [Index in keyof T]: AfterJson<T[Index]> };

type ObjectAfterJson<T> = T extends Opaque
  ? Record<string, never>
  : T extends Uint8Array
    ? Record<string, number>
    : Merged<
        { -readonly [Key in keyof T as KeyIf<Key, T[Key], "always">]: AfterJson<T[Key]> } & {
          -readonly [Key in keyof T as KeyIf<Key, T[Key], "sometimes">]?: AfterJson<Exclude<T[Key], Dropped>>;
        }
      >;

type KeyIf<Key, Value, Wanted> = Key extends symbol ? never : Presence<Value> extends Wanted ? Key : never;

type Presence<Value> = unknown extends Value
  ? "always"
  : [Value] extends [Dropped]
    ? "never"
    : [Extract<Value, Dropped>] extends [never]
      ? "always"
      : "sometimes";

type Merged<T> = { [Key in keyof T]: T[Key] };

/** No value has this type. Its name and its key are for the compiler's message. */
export interface LostInJson<T> {
  "would not reach the handler as the type that it declares": T;
}

/** `T`, less what would arrive as something else: a handler that declares a `Date` would get a string. */
export type SurvivesJson<T> =
  IsAny<T> extends true
    ? unknown
    : T extends string | number | boolean | null | undefined
      ? T
      : T extends { toJSON(): unknown } | Opaque | Uint8Array | bigint | symbol | Callable
        ? LostInJson<T>
        : T extends readonly unknown[]
          ? T[number][] extends T
            ? readonly SurvivesJson<T[number]>[]
            : { readonly [Index in keyof T]: SurvivesJson<T[Index]> }
          : T extends object
            ? { [Key in keyof T]: SurvivesJson<T[Key]> }
            : T;

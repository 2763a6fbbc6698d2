// The methods that read and write numbers, such as readUInt32LE and writeDoubleBE.
import { codedError, expectInteger, expectNumber, invalidType, outOfRange } from "../errors.js";

type Order = "LE" | "BE";
type Sign = "Int" | "UInt" | "Uint";
type Fixed = `${Sign}8` | `${`${Sign}${16 | 32}` | "Float" | "Double"}${Order}`;
export type NumberMethods = Record<`read${Fixed}`, (offset?: number) => number> &
  Record<`write${Fixed}`, (value: number, offset?: number) => number> &
  Record<`read${Sign}${Order}`, (offset: number, size: number) => number> &
  Record<`write${Sign}${Order}`, (value: number, offset: number, size: number) => number> &
  Record<`readBig${Sign}64${Order}`, (offset?: number) => bigint> &
  Record<`writeBig${Sign}64${Order}`, (value: bigint, offset?: number) => number>;

export function outOfBounds(message = "Attempt to access memory outside buffer bounds"): Error {
  return codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", message);
}

function expectRoom(bytes: Uint8Array, offset: unknown, size: number): asserts offset is number {
  if (typeof offset === "number" && offset >>> 0 === offset && offset + size <= bytes.length) return;
  if (Number.isInteger(offset) && bytes.length < size) throw outOfBounds();
  expectInteger(offset, "offset", 0, bytes.length - size);
}

function readInteger(bytes: Uint8Array, offset: unknown, size: number, isSigned: boolean, isLittle: boolean): number {
  expectRoom(bytes, offset, size);
  let value = 0;
  for (let i = 0; i < size; i++) {
    const byte = bytes[isLittle ? offset + size - 1 - i : offset + i] ?? 0;
    value = value * 256 + (isSigned && i === 0 ? (byte << 24) >> 24 : byte);
  }
  return value;
}

/** The number of values that so many bytes can hold. */
const spans = [1, 2 ** 8, 2 ** 16, 2 ** 24, 2 ** 32, 2 ** 40, 2 ** 48];

function writeInteger(
  bytes: Uint8Array,
  input: unknown,
  offset: unknown,
  size: number,
  isSigned: boolean,
  isLittle: boolean,
): number {
  const span = spans[size] ?? 0;
  const min = isSigned ? -span / 2 : 0;
  let value = Number(input);
  if (value < min || value > min + span - 1) throw outOfRange("value", `>= ${min} and <= ${min + span - 1}`, value);
  expectRoom(bytes, offset, size);
  value = Math.trunc(value);
  for (let i = 0; i < size; i++, value = Math.floor(value / 256)) {
    bytes[isLittle ? offset + i : offset + size - 1 - i] = value;
  }
  return offset + size;
}

// Floats and BigInts pass through here, as a DataView for each access would cost more than the copy.
const scratch = new DataView(new ArrayBuffer(8));

function load(bytes: Uint8Array, offset: unknown, size: number): DataView {
  expectRoom(bytes, offset, size);
  for (let i = 0; i < size; i++) scratch.setUint8(i, bytes[offset + i] ?? 0);
  return scratch;
}

function store(bytes: Uint8Array, offset: unknown, size: number): number {
  expectRoom(bytes, offset, size);
  for (let i = 0; i < size; i++) bytes[offset + i] = scratch.getUint8(i);
  return offset + size;
}

export function addNumberMethods(prototype: object): void {
  const add = (type: string, read: (this: Uint8Array, ...args: never[]) => unknown, write: typeof read) => {
    for (const name of [type, type.replace("UInt", "Uint")]) {
      Object.assign(prototype, { [`read${name}`]: read, [`write${name}`]: write });
    }
  };

  for (const order of ["LE", "BE"]) {
    const isLittle = order === "LE";
    for (const sign of ["Int", "UInt"]) {
      const isSigned = sign === "Int";
      for (const size of [1, 2, 4]) {
        add(
          `${sign}${size * 8}${size === 1 ? "" : order}`,
          function (offset: unknown = 0) {
            return readInteger(this, offset, size, isSigned, isLittle);
          },
          function (value: unknown, offset: unknown = 0) {
            return writeInteger(this, value, offset, size, isSigned, isLittle);
          },
        );
      }
      add(
        sign + order,
        function (offset: unknown, size: unknown) {
          expectNumber(offset, "offset");
          expectInteger(size, "byteLength", 1, 6);
          return readInteger(this, offset, size, isSigned, isLittle);
        },
        function (value: unknown, offset: unknown, size: unknown) {
          expectInteger(size, "byteLength", 1, 6);
          return writeInteger(this, value, offset, size, isSigned, isLittle);
        },
      );
      add(
        `Big${sign}64${order}`,
        function (offset: unknown = 0) {
          return load(this, offset, 8)[isSigned ? "getBigInt64" : "getBigUint64"](0, isLittle);
        },
        function (value: unknown, offset: unknown = 0) {
          if (typeof value !== "bigint") throw invalidType("value", "of type bigint", value);
          const fitted = isSigned ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value);
          if (fitted !== value) throw outOfRange("value", `a 64-bit ${isSigned ? "" : "un"}signed integer`, value);
          scratch.setBigUint64(0, value, isLittle);
          return store(this, offset, 8);
        },
      );
    }
    for (const [type, size] of [
      ["Float", 4],
      ["Double", 8],
    ] as const) {
      add(
        type + order,
        function (offset: unknown = 0) {
          return load(this, offset, size)[size === 4 ? "getFloat32" : "getFloat64"](0, isLittle);
        },
        function (value: unknown, offset: unknown = 0) {
          scratch[size === 4 ? "setFloat32" : "setFloat64"](0, Number(value), isLittle);
          return store(this, offset, size);
        },
      );
    }
  }
}

import { DOMException } from "./dom-exception.js";
import { cloneSelf, expectArguments, isObject, toDictionary, toSequence } from "./webidl.js";

/** The method by which an object offers to move. It gives its successor, and takes effect only on `commit`. */
export const transferSelf = Symbol("transferSelf");

export interface Transfer {
  successor: object;
  commit(): void;
}

interface Hooks {
  [cloneSelf]?: () => object;
  [transferSelf]?: () => Transfer | undefined;
}

declare module "../core/protocol.js" {
  interface Natives {
    cloneValue: <T>(
      value: T,
      buffers: ArrayBuffer[],
      /** Gives `undefined` to have V8 copy the object's properties. */
      copyObject: (object: Hooks) => object | undefined,
      moveBuffer: (buffer: ArrayBuffer) => ArrayBuffer,
      refuse: (reason: string) => never,
    ) => T;
  }
}

export function structuredClone<T>(value: T, options: { transfer?: Iterable<object> } | null = null): T {
  expectArguments(arguments.length, 1);
  const { transfer = [] } = toDictionary(options);
  return cloneWithTransfer(value, toSequence(transfer)).copy;
}

export function cloneWithTransfer<T>(value: T, transferList: object[]): { copy: T; successors: object[] } {
  if (!transferList.every(isObject)) throw new TypeError("Only objects can be transferred");
  if (new Set(transferList).size < transferList.length) refuse("An object is listed twice for transfer");
  const buffers = transferList.filter((item) => item instanceof ArrayBuffer);
  if (buffers.some((buffer) => buffer.detached)) refuse("A detached ArrayBuffer cannot be transferred");
  const transfers = new Map<object, Transfer>();
  for (const item of transferList as Hooks[]) {
    if (item instanceof ArrayBuffer) continue;
    transfers.set(
      item,
      item[transferSelf]?.() ?? refuse("Only an ArrayBuffer or an open MessagePort can be transferred"),
    );
  }
  const copyObject = (object: Hooks) => transfers.get(object)?.successor ?? copyInterface(object);
  const copy = natives.cloneValue(value, buffers, copyObject, (buffer) => buffer.transfer(), refuse);
  for (const transfer of transfers.values()) transfer.commit();
  return { copy, successors: Array.from(transfers.values(), ({ successor }) => successor) };
}

function copyInterface(object: Hooks): object | undefined {
  if (!(cloneSelf in object)) return undefined;
  return object[cloneSelf]?.() ?? refuse(`${Object.prototype.toString.call(object)} could not be cloned`);
}

function refuse(reason: string): never {
  throw new DOMException(reason, "DataCloneError");
}

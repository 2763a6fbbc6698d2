// Typed views of what asn1js parses. Each throws if the node is of another type.
import {
  BitString,
  Boolean,
  fromBER,
  type Integer,
  ObjectIdentifier,
  OctetString,
  UTCTime,
  type AsnType,
} from "asn1js";

export type Node = AsnType;

const INTEGER = 0x02;
const SEQUENCE = 0x30;
const SET = 0x31;
const EXPLICIT = 0xa0;
// Room for a CRL of some 14,000 entries.
const MAX_NODES = 100_000;

export function parseDer(bytes: Uint8Array): Node {
  const { offset, result } = fromBER(bytes.slice(), { parseEmbedded: false, maxNodes: MAX_NODES });
  check(offset === bytes.length);
  return result;
}

export function check(holds: boolean): asserts holds {
  if (!holds) throw new Error("unexpected structure");
}

/** The node's own bytes, with its tag and length. */
export function encodingOf(node: Node | undefined): Uint8Array {
  check(node !== undefined);
  return node.valueBeforeDecodeView;
}

export const sequence = (node: Node | undefined): Node[] => childrenOf(node, SEQUENCE);
export const set = (node: Node | undefined): Node[] => childrenOf(node, SET);
export const isSequence = (node: Node | undefined): boolean => node !== undefined && encodingOf(node)[0] === SEQUENCE;

/** What is inside the field `[tag] EXPLICIT`, if `fields` has it. */
export function explicit(fields: Node[], tag: number): Node | undefined {
  const field = fields.find((node) => encodingOf(node)[0] === EXPLICIT + tag);
  return field && childrenOf(field, EXPLICIT + tag)[0];
}

function childrenOf(node: Node | undefined, identifier: number): Node[] {
  check(node !== undefined && encodingOf(node)[0] === identifier);
  const { value } = node.valueBlock as { value: Node[] };
  // asn1js lets a child run past the end of its parent.
  check(value.reduce((length, child) => length + child.blockLength, 0) === node.lenBlock.length);
  return value;
}

export function oid(node: Node | undefined): string {
  check(node instanceof ObjectIdentifier);
  return node.getValue();
}

export function octets(node: Node | undefined): Uint8Array {
  check(node instanceof OctetString && !node.idBlock.isConstructed);
  return node.valueBlock.valueHexView;
}

export function bits(node: Node | undefined): { bytes: Uint8Array; unusedBits: number } {
  check(node instanceof BitString && !node.idBlock.isConstructed);
  return { bytes: node.valueBlock.valueHexView, unusedBits: node.valueBlock.unusedBits };
}

/** Big-endian, in two's complement. */
export function integerBytes(node: Node | undefined): Uint8Array {
  check(isInteger(node));
  return node.valueBlock.valueHexView;
}

export function uint16(node: Node | undefined): number {
  check(isInteger(node) && !node.valueBlock.isHexOnly);
  const value = node.valueBlock.valueDec;
  check(value >= 0 && value <= 0xffff);
  return value;
}

export const isTrue = (node: Node | undefined): boolean => node instanceof Boolean && node.getValue();
// In asn1js, an ENUMERATED is an Integer too.
export const isInteger = (node: Node | undefined): node is Integer =>
  node !== undefined && encodingOf(node)[0] === INTEGER;

/** Of either of ASN.1's two types of time: in asn1js, one extends the other. */
export function date(node: Node | undefined): Date {
  check(node instanceof UTCTime);
  const value = node.toDate();
  check(!Number.isNaN(value.getTime()));
  return value;
}

export function text(node: Node | undefined): string {
  const { value } = (node?.valueBlock ?? {}) as { value?: unknown };
  check(typeof value === "string");
  return value;
}

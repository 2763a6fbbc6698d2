// The values of `verify receipt --input` and `--output`: as for `invoke --data`, or as `invoke` or curl printed them.
import { checkNoNameRepeats } from "../sdk/json-names.js";
import type { Form } from "../sdk/receipts/format.js";
import { parseData, readDataSource, textOf } from "./data.js";

/** Each way to read `data` that could give a value of this form. */
export async function readingsOf(option: string, data: string, form: Form, isHttp: boolean): Promise<unknown[]> {
  if (data === "") return [undefined];
  const source = await readDataSource(data, option);
  const isVerbatimBody = isHttp && form === "verbatim";
  const raw = isVerbatimBody || (form === "bytes" && (isHttp || !source.isInline)) ? [source.bytes] : [];
  let value: unknown;
  try {
    value = parseData(source);
    checkNoNameRepeats(source.name, textOf(source), "Readers differ on which counts, so give it once.");
  } catch (error) {
    if (raw.length > 0) return raw;
    throw error;
  }
  // Text that happens to be JSON, as the version 1.10 does, is not the same as 1.1.
  if (isVerbatimBody && typeof value !== "object") return raw;
  if (form === "values" && Array.isArray(value)) return [value, value.map(unprinted)];
  return [...raw, form === "bytes" ? unprinted(value) : value];
}

function unprinted(value: unknown): unknown {
  const { base64, ...others } = Object(value) as { base64?: unknown };
  if (typeof base64 !== "string" || Object.keys(others).length > 0) return value;
  const bytes = Buffer.from(base64, "base64");
  return bytes.toString("base64") === base64 ? bytes : value;
}

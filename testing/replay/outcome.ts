import { isUtf8 } from "node:buffer";
import { ErrorCode } from "../../generated/tfaas/channel_pb.js";
import { SandboxEffect_Kind as EffectKind, type SandboxEffect } from "../../generated/tfaas/replay_pb.js";
import { decodeText } from "../../sdk/protocol/bytes.js";
import type { Run } from "./run.js";

/**
 * How a call ended. A stream that failed has both.
 *
 * @example
 * const { output, error }: Outcome = report.calls[0].replayed;
 */
export interface Outcome {
  /** JSON, bytes as `{ base64 }`, a generator's values as an array, or a response as `{ status, headers, body }`. */
  output?: unknown;
  error?: { code: string; message?: string };
}

/** `silenceCode` is what became of it if it gave no result. */
export function outcomeOf({ answer, isHttp, hasResult, breach }: Run, silenceCode: string): Outcome {
  const last = answer.at(-1);
  const error = hasResult && last ? errorIn(last) : { code: breach?.code ?? silenceCode };
  const [start, ...rest] = answer;
  const streams = start?.kind === EffectKind.START_STREAM;
  if (!start || (error && !streams)) return error ? { error } : {};
  const chunks = streams ? rest.filter(({ kind }) => kind === EffectKind.WRITE) : [start];
  const output =
    isHttp && start.number !== 0 ? responseOf(start, chunks) : streams ? chunks.map(valueOf) : valueOf(start);
  return { output, ...(error && { error }) };
}

export const linesOf = (text: Uint8Array): string[] => Buffer.from(text).toString("latin1").split("\n");

function errorIn({ kind, number, text, isTooLarge }: SandboxEffect): Outcome["error"] {
  if (kind === EffectKind.THROW) return { code: "FUNCTION_ERROR", message: decodeText(text) };
  if (kind === EffectKind.REFUSE) return { code: ErrorCode[number] ?? "BAD_INPUT", message: decodeText(text) };
  return isTooLarge ? { code: "TOO_LARGE" } : undefined;
}

function valueOf({ data, dataIsText }: SandboxEffect): unknown {
  if (!dataIsText) return { base64: Buffer.from(data).toString("base64") };
  return data.length === 0 ? null : JSON.parse(decodeText(data));
}

function responseOf({ number: status, text }: SandboxEffect, chunks: SandboxEffect[]) {
  const lines = linesOf(text);
  const headers: Record<string, string> = {};
  for (let index = 0; index + 1 < lines.length; index += 2) {
    const [name = "", value = ""] = lines.slice(index, index + 2);
    headers[name] = Object.hasOwn(headers, name) ? `${headers[name]}, ${value}` : value;
  }
  const body = Buffer.concat(chunks.map(({ data }) => data));
  return { status, headers, body: isUtf8(body) ? body.toString() : { base64: body.toString("base64") } };
}

// Calls whose inputs and outputs are values: JSON or bytes, one or a stream of them.
import { Encoding } from "../../generated/tfaas/channel_pb.js";
import { CallScope, withTimeout } from "../channel/cancellation.js";
import type { ChunkReader } from "../channel/chunk-reader.js";
import { TfaasError } from "../errors.js";
import type { Reply } from "../protocol/frames.js";
import { encodeValue, isStream } from "../protocol/input-stream.js";
import { MAX_PAYLOAD_BYTES } from "../protocol/limits.js";
import { decodeOutput, encodeInput } from "../protocol/payload.js";
import { expectReply } from "../protocol/replies.js";
import type { CallOptions } from "../remote-function.js";
import type { CallContent, Caller } from "./caller.js";

// Even an empty Uint8Array takes memory, so an endless stream of them must reach the limit soon.
const MIN_BYTES_VALUE_BYTES = 64;

export function callForOutput(
  caller: Caller,
  input: unknown,
  options: CallOptions,
  fields?: CallContent["fields"],
): Promise<unknown> {
  const content = contentOf(input);
  if (fields) Object.assign(content.fields, fields);
  const call = async (signal: AbortSignal | undefined) => {
    const answer = await caller.start(content, signal);
    return answer.rest ? collect(caller, answer.rest, signal) : valueOf(answer, "output");
  };
  return options.timeoutMs === undefined ? call(options.signal) : withTimeout(options.timeoutMs, options.signal, call);
}

export function callForValues(
  caller: () => Caller,
  input: unknown,
  options: CallOptions,
  fields?: CallContent["fields"],
): AsyncGenerator<unknown, void> {
  let scope: CallScope | undefined;
  let hasLeft = false;

  async function* read(): AsyncGenerator<unknown, void> {
    const { signal } = (scope = new CallScope(options.timeoutMs, options.signal));
    try {
      const call = caller();
      const answer = await call.start({ ...contentOf(input), ...(fields && { fields }) }, signal);
      if (answer.rest === undefined) yield valueOf(answer, "output");
      else for (let chunk; (chunk = await call.read(answer.rest, signal));) yield valueOf(chunk, "chunk");
    } catch (error) {
      if (!hasLeft) throw error;
    } finally {
      scope.cancel();
    }
  }

  const values = read();
  const finish = values.return.bind(values);
  // A generator's own `return` waits behind a pending `next`, and so for a value that may never come.
  values.return = (value) => {
    hasLeft = true;
    scope?.cancel();
    return finish(value);
  };
  return values;
}

export function contentOf(input: unknown): CallContent {
  if (isStream(input)) return { fields: {}, input: { source: input, encode: encodeValue } };
  const { encoding, payload } = encodeInput(input);
  return { fields: { encoding }, payload };
}

function valueOf(reply: Reply, kind: "output" | "chunk"): unknown {
  return decodeOutput(expectReply(reply, kind).encoding, reply.payload);
}

async function collect(caller: Caller, rest: ChunkReader, signal: AbortSignal | undefined): Promise<unknown[]> {
  const values: unknown[] = [];
  try {
    for (let bytes = 0, chunk; (chunk = await caller.read(rest, signal));) {
      const isBytes = expectReply(chunk, "chunk").encoding === Encoding.BYTES;
      bytes += Math.max(chunk.payload.length, isBytes ? MIN_BYTES_VALUE_BYTES : 1);
      if (bytes > MAX_PAYLOAD_BYTES) {
        const message = "The function's values are past the limit of 32 MiB for one output. Use client.stream().";
        throw new TfaasError("TOO_LARGE", message, { mayHaveRun: true });
      }
      values.push(valueOf(chunk, "chunk"));
    }
    return values;
  } finally {
    rest.cancel();
  }
}

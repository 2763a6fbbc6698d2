import { CallScope } from "../channel/cancellation.js";
import type { ChunkReader } from "../channel/chunk-reader.js";
import type { Answer } from "../channel/exchange.js";
import { reasonOf, TfaasError } from "../errors.js";
import { expectReply } from "../protocol/replies.js";
import type { FetchOptions } from "../remote-function.js";
import type { Caller } from "./caller.js";
import { encodeRequest } from "./http-request.js";

const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** Resolves once the response's head has come. Its body, and the request's, may go on streaming. */
export async function callForResponse(
  caller: Caller,
  host: string,
  path: string,
  options: FetchOptions,
): Promise<Response> {
  const scope = new CallScope(options.timeoutMs, options.signal ?? undefined);
  try {
    const content = await encodeRequest(host, path, options);
    const answer = await caller.start(content, scope.signal);
    const head = headOf(answer);
    const hasBody = content.fields.http?.method !== "HEAD" && !STATUSES_WITHOUT_BODY.includes(head.status);
    if (hasBody && answer.rest) return new Response(bodyOf(caller, answer.rest, scope), head);
    scope.cancel();
    return new Response(hasBody ? answer.payload : null, head);
  } catch (error) {
    scope.cancel();
    throw error;
  }
}

function headOf(answer: Answer): { status: number; headers: Headers } {
  const { http } = expectReply(answer, answer.rest ? "streamStart" : "output");
  try {
    if (http === undefined || http.status < 200 || http.status > 599) throw new RangeError("it has no valid status");
    const headers = new Headers();
    for (const { name, value } of http.headers) {
      headers.append(name, Array.from(value, (byte) => String.fromCharCode(byte)).join(""));
    }
    return { status: http.status, headers };
  } catch (cause) {
    const message = `The response is malformed: ${reasonOf(cause)}. Check that the host runs the same version of tfaas.`;
    throw new TfaasError("UNAVAILABLE", message, { cause, mayHaveRun: true });
  }
}

function bodyOf(caller: Caller, rest: ChunkReader, scope: CallScope): ReadableStream<Uint8Array> {
  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const chunk = await caller.read(rest, scope.signal).catch((error: unknown) => {
          scope.cancel();
          throw error;
        });
        // A copy, so that the part's `buffer` holds the part and nothing else.
        if (chunk) return controller.enqueue(new Uint8Array(chunk.payload));
        scope.cancel();
        controller.close();
      },
      cancel: () => scope.cancel(),
    },
    // No reading ahead: an error would discard what the stream had queued.
    { highWaterMark: 0 },
  );
}

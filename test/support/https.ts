import { request, type RequestOptions } from "node:https";
import type { IncomingHttpHeaders } from "node:http";

export interface HttpReply {
  status: number | undefined;
  headers: IncomingHttpHeaders;
  body: Buffer;
  reusedSocket: boolean;
}

/** POSTs JSON unless `options` say otherwise. A body in several parts goes chunked. */
export function post(url: string, body: string | Buffer | string[], options: RequestOptions): Promise<HttpReply> {
  const headers = { "content-type": "application/json", ...options.headers };
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method: "POST", agent: false, ...options, headers }, (incoming) => {
      const { statusCode: status, headers } = incoming;
      const { reusedSocket } = outgoing;
      incoming
        .toArray()
        .then((parts) => resolve({ status, headers, body: Buffer.concat(parts), reusedSocket }), reject);
    }).on("error", reject);
    if (!Array.isArray(body)) return void outgoing.end(body);
    for (const part of body) outgoing.write(part);
    outgoing.end();
  });
}

export const jsonOf = ({ body }: HttpReply) => JSON.parse(body.toString());

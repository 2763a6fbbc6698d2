import { Blob } from "../../web/blob.js";
import { Buffer } from "../buffer/buffer.js";

type Chunks = AsyncIterable<string | ArrayBufferView | ArrayBuffer>;

async function buffer(source: Chunks): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  for await (const chunk of source) {
    if (ArrayBuffer.isView(chunk)) parts.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    else parts.push(Buffer.from(chunk instanceof ArrayBuffer ? chunk : String(chunk)));
  }
  return Buffer.concat(parts);
}

const arrayBuffer = async (source: Chunks) => (await buffer(source)).buffer;
const text = async (source: Chunks) => (await buffer(source)).toString().replace(/^\uFEFF/, "");

export default {
  buffer,
  arrayBuffer,
  text,
  bytes: async (source: Chunks) => new Uint8Array(await arrayBuffer(source)),
  blob: async (source: Chunks) => new Blob([await buffer(source)]),
  json: async (source: Chunks): Promise<unknown> => JSON.parse(await text(source)) as unknown,
};

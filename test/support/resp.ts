// Just enough of Redis's protocol for a test to look into a server, and to tamper with it.
import { connect } from "node:net";

export type Word = string | number | Buffer;
export type Reply = Buffer | number | null | Reply[];

/** On a connection of its own, to loopback. */
export async function command(port: number, password: string | undefined, words: Word[]): Promise<Reply> {
  const commands = [...(password ? [["AUTH", password]] : []), words];
  const socket = connect(port, "127.0.0.1");
  socket.write(Buffer.concat(commands.flatMap(encode)));
  let received = Buffer.alloc(0);
  for await (const chunk of socket) {
    received = Buffer.concat([received, chunk as Buffer]);
    const replies = parseAll(received, { at: 0 }, commands.length);
    if (replies) return replies.at(-1);
  }
  throw new Error(`The server on port ${port} closed the connection.`);
}

function encode(words: Word[]): Buffer[] {
  const framed = words.flatMap((word) => {
    const bytes = Buffer.isBuffer(word) ? word : Buffer.from(String(word));
    return [Buffer.from(`$${bytes.length}\r\n`), bytes, Buffer.from("\r\n")];
  });
  return [Buffer.from(`*${words.length}\r\n`), ...framed];
}

/** Nothing until all have arrived. */
function parseAll(bytes: Buffer, cursor: { at: number }, count: number): Reply[] | undefined {
  const replies: Reply[] = [];
  while (replies.length < count) {
    const reply = parse(bytes, cursor);
    if (reply === undefined) return undefined;
    replies.push(reply);
  }
  return replies;
}

function parse(bytes: Buffer, cursor: { at: number }): Reply | undefined {
  const end = bytes.indexOf("\r\n", cursor.at);
  if (end < 0) return undefined;
  const kind = String.fromCharCode(bytes[cursor.at]);
  const line = bytes.subarray(cursor.at + 1, end);
  const number = Number(line.toString());
  cursor.at = end + 2;
  if (kind === "-") throw new Error(line.toString());
  if (kind === "+") return line;
  if (kind === ":") return number;
  if (number < 0) return null;
  if (kind === "*") return parseAll(bytes, cursor, number);
  cursor.at += number + 2;
  return cursor.at <= bytes.length ? bytes.subarray(end + 2, cursor.at - 2) : undefined;
}

/** Under Jest, Node's `json()` makes objects of another realm, which `toStrictEqual` tells from a test's own. */
export function withOwnJson<Message extends Request | Response>(message: Message): Message {
  const json = async (): Promise<unknown> => JSON.parse(await message.text());
  return Object.defineProperty(message, "json", { value: json, configurable: true, writable: true });
}

import { URL } from "../url/url.js";

const host = String.raw`(?:(?:[a-z\d-]+\.)*[a-z][a-z\d-]*|(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?=\d)|(?=[:/]))){4})`;
const port = String.raw`(?::(?!80/|443/)(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}))?`;
const path = String.raw`(?:/(?!\.|%2[eE])[\w!$%&()*+,.:;=@~-]*)+`;
const query = String.raw`(?:\?[\w!$%&()*+,./:;=?@~-]*)?`;
/** Some of the URLs that parsing would leave as they are: most real ones, which so never load the parser. */
const normalPattern = new RegExp(`^https?://(?![^/]*xn--)${host}${port}${path}${query}$`);

export function normalizeUrl(text: string): string {
  if (normalPattern.test(text)) return text;
  const url = new URL(text);
  if (url.username || url.password) {
    throw new TypeError("A request's URL cannot hold a user name or password. Send an Authorization header");
  }
  return url.href;
}

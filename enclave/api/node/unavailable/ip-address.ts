import { URL } from "../../web/url/url.js";

export function isIP(input: unknown): 0 | 4 | 6 {
  const text = String(input);
  // A URL's host takes more forms of an IPv4 address than this one, and rewrites them.
  if (/^[\d.]+$/.test(text))
    return /^(\d+\.){3}\d+$/.test(text) && URL.parse(`http://${text}`)?.hostname === text ? 4 : 0;
  const address = /^([\da-f:.]+)(%[\da-z.:-]+)?$/i.exec(text)?.[1];
  return address !== undefined && URL.canParse(`http://[${address}]`) ? 6 : 0;
}

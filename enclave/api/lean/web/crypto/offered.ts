import { DOMException } from "../../../web/dom-exception.js";
import { lacks } from "../../absent.js";

const suite = ["AES-GCM", "ECDH", "ECDSA", "HKDF", "HMAC", "P-256", "SHA-256"];

export function expectOffered(name: string): void {
  if (!suite.includes(name)) throw new DOMException(lacks(name), "NotSupportedError");
}

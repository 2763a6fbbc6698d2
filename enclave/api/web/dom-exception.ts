import { cloneSelf, defineInterface, isObject, toDomString } from "./webidl.js";

/** The legacy codes, from 1 up: each one's constant, and the name that still has it. */
const legacyCodes: [constant: string, name?: string][] = [
  ["INDEX_SIZE_ERR", "IndexSizeError"],
  ["DOMSTRING_SIZE_ERR"],
  ["HIERARCHY_REQUEST_ERR", "HierarchyRequestError"],
  ["WRONG_DOCUMENT_ERR", "WrongDocumentError"],
  ["INVALID_CHARACTER_ERR", "InvalidCharacterError"],
  ["NO_DATA_ALLOWED_ERR"],
  ["NO_MODIFICATION_ALLOWED_ERR", "NoModificationAllowedError"],
  ["NOT_FOUND_ERR", "NotFoundError"],
  ["NOT_SUPPORTED_ERR", "NotSupportedError"],
  ["INUSE_ATTRIBUTE_ERR", "InUseAttributeError"],
  ["INVALID_STATE_ERR", "InvalidStateError"],
  ["SYNTAX_ERR", "SyntaxError"],
  ["INVALID_MODIFICATION_ERR", "InvalidModificationError"],
  ["NAMESPACE_ERR", "NamespaceError"],
  ["INVALID_ACCESS_ERR", "InvalidAccessError"],
  ["VALIDATION_ERR"],
  ["TYPE_MISMATCH_ERR", "TypeMismatchError"],
  ["SECURITY_ERR", "SecurityError"],
  ["NETWORK_ERR", "NetworkError"],
  ["ABORT_ERR", "AbortError"],
  ["URL_MISMATCH_ERR", "URLMismatchError"],
  ["QUOTA_EXCEEDED_ERR", "QuotaExceededError"],
  ["TIMEOUT_ERR", "TimeoutError"],
  ["INVALID_NODE_TYPE_ERR", "InvalidNodeTypeError"],
  ["DATA_CLONE_ERR", "DataCloneError"],
];

export class DOMException extends Error {
  readonly #message: string;
  readonly #name: string;

  /** As in Node, the name may come with a cause. */
  constructor(message: unknown = "", name: string | { name?: string; cause?: unknown } = "Error") {
    super(undefined, isObject(name) ? name : undefined);
    this.#message = toDomString(message);
    this.#name = toDomString(isObject(name) ? (name.name ?? "Error") : name);
    // The first stack was headed before there was a name to read.
    (Error as unknown as V8Error).captureStackTrace(this, new.target);
  }

  override get name(): string {
    return this.#name;
  }

  override get message(): string {
    return this.#message;
  }

  get code(): number {
    return legacyCodes.findIndex(([, name]) => name === this.#name) + 1;
  }

  [cloneSelf](): DOMException {
    return Object.assign(new DOMException(this.#message, this.#name), { stack: this.stack });
  }
}
defineInterface(DOMException, Object.fromEntries(legacyCodes.map(([constant], index) => [constant, index + 1])));

interface V8Error {
  captureStackTrace(error: object, above: unknown): void;
}

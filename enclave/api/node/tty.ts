import { refuser } from "./unavailable/index.js";

const reason = "an enclave has no terminal";

export default {
  isatty: () => false,
  ReadStream: refuser("tty", "ReadStream", reason),
  WriteStream: refuser("tty", "WriteStream", reason),
};

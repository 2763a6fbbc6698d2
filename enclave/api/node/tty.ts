import { refuser } from "./unavailable/refuser.js";

const reason = "an enclave has no terminal";

export default {
  isatty: () => false,
  ReadStream: refuser("tty", "ReadStream", reason),
  WriteStream: refuser("tty", "WriteStream", reason),
};

/**
 * Packages for HTTP/2, and so `got`, make a TLSSocket over a stream as they load, to reach a class that Node keeps
 * private. That connects to nothing, so it works here. The socket's every use is refused.
 */
export function makeTlsSocket(refuserOf: (member: string) => () => unknown): unknown {
  function TLSSocket(this: object): void {
    Object.assign(this, { _handle: { _parentWrap: { constructor: refuserOf("JSStreamSocket") } } });
  }
  for (const method of ["connect", "end", "on", "once", "pipe", "read", "write"]) {
    Reflect.set(TLSSocket.prototype as object, method, refuserOf(`TLSSocket.${method}`));
  }
  return TLSSocket;
}

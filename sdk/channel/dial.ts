import { once } from "node:events";
import { isIP } from "node:net";
import { connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { reasonOf, systemCodeOf, TfaasError } from "../errors.js";
import { formatAddress, type Address } from "./address.js";
import { TransportError } from "./transport-error.js";

const ALPN = "tfaas/1";
const KEEP_ALIVE_MS = 30_000;

// Shared, as making one takes a good part of a handshake's time.
let secureContext: SecureContext | undefined;

/** Opens a TLS connection to a peer about which nothing is known yet. */
export async function dial(address: Address, signal: AbortSignal): Promise<TLSSocket> {
  const socket = connect({
    host: address.hostname,
    port: address.port,
    ...(isIP(address.hostname) === 0 && { servername: address.hostname }),
    secureContext: (secureContext ??= createSecureContext({ minVersion: "TLSv1.3" })),
    ALPNProtocols: [ALPN],
    // The peer is authenticated by attestation, bound to this connection's keys. Its certificate adds nothing.
    rejectUnauthorized: false,
  });
  try {
    await once(socket, "secureConnect", { signal });
  } catch (cause) {
    socket.destroy();
    throw dialError(formatAddress(address), cause);
  }
  if (socket.alpnProtocol !== ALPN) {
    socket.destroy();
    throw notAHost(formatAddress(address));
  }
  return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
}

/** A secret that only the two ends of this TLS connection share. */
export function exporterOf(socket: TLSSocket): Uint8Array {
  return socket.exportKeyingMaterial(32, "EXPORTER-tfaas/1", Buffer.alloc(0));
}

function dialError(peer: string, cause: unknown): TfaasError {
  const code = systemCodeOf(cause) ?? "";
  if (code.startsWith("ERR_SSL_") || code === "EPROTO") return notAHost(peer, cause);
  const kind = code === "ECONNRESET" || code === "EPIPE" ? "dropped" : "absent";
  const message = `Cannot reach ${peer}: ${reasonOf(cause)}. Check the address, and that its host is running.`;
  return new TransportError(kind, message, { cause });
}

function notAHost(peer: string, cause?: unknown): TfaasError {
  const message = `${peer} does not speak ${ALPN} over TLS 1.3. Check the address, and that no proxy on the way ends TLS. The SDK can call through one that does, with the envelopes option.`;
  return new TfaasError("UNAVAILABLE", message, { cause });
}

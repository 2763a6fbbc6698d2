import { asPlainConstructor } from "../define.js";
import { notOffered } from "../errors.js";
import type { Listener } from "../event-emitter.js";
import { EventEmitter } from "../events.js";

/** Frameworks make one even under Lambda, where an adapter hands it each request. It can do all but listen. */
class Server extends EventEmitter {
  declare listening: boolean;
  declare timeout: number;

  listen(): never {
    const instead = "Export a fetch handler, or a Lambda handler such as serverless-http makes of an app";
    throw notOffered("server.listen", `a function cannot listen on a port. ${instead}`);
  }

  address(): null {
    return null;
  }

  setTimeout(idleMs: number): this {
    this.timeout = idleMs;
    return this;
  }
}

/** Takes `(options, listener)`, of which either may be left out. */
function construct(this: Server, ...args: unknown[]): void {
  Reflect.apply(EventEmitter, this, []);
  Object.assign(this, { listening: false, timeout: 0 });
  const listener = args.find((arg): arg is Listener => typeof arg === "function");
  if (listener) this.on("request", listener);
}

const PlainServer: new (...args: never[]) => Server = asPlainConstructor(Server, construct);
export { PlainServer as Server };

export function createServer(...args: never[]): Server {
  return new PlainServer(...args);
}

import { asPlainConstructor } from "../define.js";
import { EventEmitter } from "../events.js";

export interface AgentOptions {
  keepAlive?: boolean;
  keepAliveMsecs?: number;
  maxSockets?: number;
  maxFreeSockets?: number;
  maxTotalSockets?: number;
  timeout?: number;
}

/** Only remembers its options, as the enclave keeps the connections. */
class Agent extends EventEmitter {
  static defaultMaxSockets = Infinity;

  declare protocol: string;
  declare defaultPort: number;
  declare options: AgentOptions;

  getName({ host = "localhost", port = "", localAddress = "" } = {}): string {
    return `${host}:${port}:${localAddress}`;
  }

  destroy(): void {
    // It has no connection to close.
  }
}

function construct(this: Agent, given?: AgentOptions): void {
  const options = { ...given };
  const { keepAlive = false, keepAliveMsecs = 1000, maxFreeSockets = 256 } = options;
  const { maxSockets = Infinity, maxTotalSockets = Infinity } = options;
  Object.assign(this, { protocol: "http:", defaultPort: 80, options, requests: {}, sockets: {}, freeSockets: {} });
  Object.assign(this, { keepAlive, keepAliveMsecs, maxSockets, maxFreeSockets, maxTotalSockets });
}

type PlainAgent = Agent;
const PlainAgent: new (options?: AgentOptions) => Agent = asPlainConstructor(Agent, construct);
export { PlainAgent as Agent };

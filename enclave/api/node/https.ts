import { asPlainConstructor } from "./define.js";
import { type AgentOptions, Agent as HttpAgent } from "./http/agent.js";
import { clientFor } from "./http/client.js";

const HttpsAgent = asPlainConstructor(
  class Agent extends HttpAgent {},
  function (this: HttpAgent, options?: AgentOptions) {
    Reflect.apply(HttpAgent, this, [options]);
    Object.assign(this, { protocol: "https:", defaultPort: 443 });
  },
);

export default { ...clientFor(new HttpsAgent({ keepAlive: true })), Agent: HttpsAgent };

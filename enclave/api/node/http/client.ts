// What the modules "http" and "https" have in common.
import type { Agent } from "./agent.js";
import { ClientRequest } from "./client-request.js";
import { readArguments } from "./options.js";
import { createServer, Server } from "./server.js";

export function clientFor(defaultAgent: Agent) {
  const request = (...args: unknown[]) => {
    const { options, onResponse } = readArguments(args);
    const made = new ClientRequest(options, defaultAgent);
    return onResponse ? made.once("response", onResponse) : made;
  };
  const get = (...args: unknown[]) => request(...args).end();
  return { request, get, globalAgent: defaultAgent, createServer, Server };
}

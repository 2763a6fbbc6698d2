// What the modules "http" and "https" have in common.
import { notOffered } from "../errors.js";
import type { Agent } from "./agent.js";
import { ClientRequest } from "./client-request.js";
import { readArguments } from "./options.js";

export function clientFor(defaultAgent: Agent) {
  const request = (...args: unknown[]) => {
    const { options, onResponse } = readArguments(args);
    const made = new ClientRequest(options, defaultAgent);
    return onResponse ? made.once("response", onResponse) : made;
  };
  const get = (...args: unknown[]) => request(...args).end();
  return { request, get, globalAgent: defaultAgent, createServer: refusal("createServer"), Server: refusal("Server") };
}

/** A constructor, as packages extend these when they load. */
export function refusal(name: string): () => never {
  return function () {
    throw notOffered(`http.${name}`, "a function cannot listen on a port. Export a fetch handler instead");
  };
}

export type { Attestation } from "./attestation/evidence.js";
export type { Client } from "./client.js";
export { connect, type ConnectOptions } from "./connect.js";
export type { Domain, DomainCredentials } from "./domains.js";
export { TfaasError, type TfaasErrorCode, type TfaasErrorOptions } from "./errors.js";
export type { Bundle, Deployment, FunctionDescription, ListedFunction } from "./functions.js";
export type { Config, Context } from "./handler.js";
export type { CallOptions, FetchOptions, RemoteFunction } from "./remote-function.js";

// The modules that an enclave cannot offer. Their members are listed, as compiled imports copy them by name.

export interface Unavailable {
  reason: string;
  /** Functions and classes, separated by white space. */
  members: string;
}

export const files = "an enclave has no file system, so import a file to bundle it";
export const sockets = "an enclave has no raw sockets, so use fetch";
const processes = "an enclave cannot start processes or threads";
const internals = "an enclave does not expose its engine or Node's internals";

const promisedFileCalls = `access appendFile chmod chown copyFile cp glob lchown link lstat lutimes mkdir mkdtemp open opendir
  readdir readFile readlink realpath rename rm rmdir stat statfs symlink truncate unlink utimes writeFile`;
const fileCalls = `${promisedFileCalls} close fchmod fchown fdatasync fstat fsync ftruncate futimes read readv write writev`;
const dnsMembers = `Resolver getDefaultResultOrder getServers lookup lookupService resolve resolve4 resolve6 resolveAny resolveCaa
  resolveCname resolveMx resolveNaptr resolveNs resolvePtr resolveSoa resolveSrv resolveTxt reverse setDefaultResultOrder setServers`;

export const catalog: Record<string, Unavailable> = {
  child_process: {
    reason: processes,
    members: "ChildProcess exec execFile execFileSync execSync fork spawn spawnSync",
  },
  cluster: { reason: processes, members: "Worker disconnect fork on once setupMaster setupPrimary" },
  dgram: { reason: sockets, members: "Socket createSocket" },
  dns: { reason: sockets, members: dnsMembers },
  "dns/promises": { reason: sockets, members: dnsMembers },
  domain: { reason: "Node has deprecated it, so use AsyncLocalStorage", members: "Domain create createDomain" },
  fs: {
    reason: files,
    members: `${fileCalls} ${fileCalls.replace(/\w+/g, "$&Sync")} Dir Dirent ReadStream Stats WriteStream createReadStream
      createWriteStream openAsBlob unwatchFile watch watchFile`,
  },
  "fs/promises": { reason: files, members: `${promisedFileCalls} watch` },
  http2: {
    reason: sockets,
    members: `Http2ServerRequest Http2ServerResponse connect createSecureServer createServer getDefaultSettings
      getPackedSettings getUnpackedSettings`,
  },
  inspector: { reason: internals, members: "Session close open url waitForDebugger" },
  "inspector/promises": { reason: internals, members: "Session close open url waitForDebugger" },
  net: {
    reason: sockets,
    members: "BlockList Server Socket SocketAddress Stream connect createConnection createServer",
  },
  repl: { reason: "an enclave has no terminal", members: "REPLServer Recoverable start" },
  sqlite: { reason: files, members: "DatabaseSync StatementSync backup" },
  test: {
    reason: "tests run outside the enclave",
    members: "after afterEach before beforeEach describe it run suite test",
  },
  tls: {
    reason: sockets,
    members: "SecureContext Server checkServerIdentity connect createSecureContext createServer getCiphers",
  },
  trace_events: { reason: internals, members: "createTracing getEnabledCategories" },
  v8: {
    reason: internals,
    members: `Deserializer DefaultDeserializer DefaultSerializer Serializer deserialize getHeapSnapshot getHeapSpaceStatistics
      getHeapStatistics serialize setFlagsFromString writeHeapSnapshot`,
  },
  vm: {
    reason: "a function has one context, so use eval or new Function",
    members:
      "Script compileFunction createContext createScript isContext runInContext runInNewContext runInThisContext",
  },
  wasi: { reason: files, members: "WASI" },
  worker_threads: {
    reason: processes,
    members:
      "BroadcastChannel Worker getEnvironmentData moveMessagePortToContext receiveMessageOnPort setEnvironmentData",
  },
};

// Several servers that make one store.
import { join } from "node:path";
import { until } from "./until.js";
import { DURABLE, Valkey } from "./valkey.js";

const SLOTS = 16_384;

/** A primary and its replica, under one Sentinel. */
export async function startSentinel(folder: string) {
  const [password, sentinelPassword] = ["for-data", "for-sentinel"];
  const primary = await Valkey.start(join(folder, "primary"), { password });
  const settings = [...DURABLE, `replicaof 127.0.0.1 ${primary.port}`];
  const replica = await Valkey.start(join(folder, "replica"), { password, settings });
  await until(async () => (await replica.text("INFO", "replication")).includes("master_link_status:up"));
  const sentinel = await Valkey.start(join(folder, "sentinel"), {
    isSentinel: true,
    password: sentinelPassword,
    settings: [`sentinel monitor main 127.0.0.1 ${primary.port} 1`, `sentinel auth-pass main ${password}`],
  });
  const url = `redis://:${password}@${sentinel.address}?sentinel=main&sentinelPassword=${sentinelPassword}`;
  /** Returns once the Sentinel names the replica. */
  const failOver = async () => {
    await until(() => sentinel.send("SENTINEL", "FAILOVER", "main").catch(() => false));
    const primaryAddress = () => sentinel.text("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main");
    await until(async () => (await primaryAddress()).endsWith(`,${replica.port}`));
  };
  return { url, servers: [primary, replica], sentinel, failOver };
}

/** Primaries that share the slots evenly. The URL names only the first. */
export async function startCluster(folder: string, count = 3) {
  const settings = [...DURABLE, "cluster-enabled yes"];
  const servers = await Promise.all(
    Array.from({ length: count }, (_, index) => Valkey.start(join(folder, `node${index}`), { settings })),
  );
  const firstSlot = (index: number) => Math.floor((SLOTS * index) / count);
  for (const [index, server] of servers.entries()) {
    await server.send("CLUSTER", "ADDSLOTSRANGE", firstSlot(index), firstSlot(index + 1) - 1);
    await server.send("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
  }
  for (const [index, server] of servers.entries()) {
    for (const other of servers.slice(0, index)) await server.send("CLUSTER", "MEET", "127.0.0.1", other.port);
  }
  for (const server of servers) await until(async () => (await server.text("CLUSTER", "INFO")).includes("state:ok"));
  return { url: servers[0].url, servers };
}

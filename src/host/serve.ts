import { randomUUID } from "node:crypto";
import path from "node:path";
import { type Holder, keptSecret, lockFolder } from "./folder.ts";
import { guardedFetch } from "./outbound.ts";
import { firstToken } from "./token.ts";
import { docketIn, host } from "./workerd.ts";

export interface Serving {
  /** Where the build is. */
  dist: string;
  folder: string;
  /** Where backups are kept. By default that is in `folder`. */
  backups?: string | undefined;
  address?: string;
  port?: number;
  vars?: Record<string, string>;
  /** Private addresses and ranges that webhooks and key sets may be at. */
  allowOutbound?: string[];
  onLog(line: string): void;
}

export interface Server extends Holder {
  stop(): Promise<void>;
}

/** Serves a data folder. Returns nothing if another process already does. */
export async function serve({
  dist,
  folder,
  backups = path.join(folder, "backups"),
  address,
  port,
  vars = {},
  allowOutbound = [],
  onLog,
}: Serving): Promise<Server | undefined> {
  const outbound = guardedFetch(allowOutbound, (host) =>
    onLog(JSON.stringify({ level: "warn", event: "outbound_refused", host })),
  );
  const lock = lockFolder(folder);
  if (!lock) return undefined;
  try {
    const tokens = vars.ADMIN_TOKEN || keptSecret(folder, "admin-token");
    const running = await host(docketIn(dist), {
      dataDir: path.join(folder, "state"),
      backupDir: backups,
      objectKey: keptSecret(folder, "object-key"),
      // With a secret that nobody knows, no forwarded address is believed.
      vars: { ...vars, ADMIN_TOKEN: tokens, PROXY_SECRET: vars.PROXY_SECRET || randomUUID() },
      address,
      port,
      outbound,
      onLog,
    });
    const holder = { origin: running.origin, adminToken: firstToken(tokens) };
    lock.announce(holder);
    const stop = async () => {
      lock.withdraw();
      await running.stop();
      lock.release();
    };
    return { ...holder, stop };
  } catch (error) {
    lock.release();
    throw error;
  }
}

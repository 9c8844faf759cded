import { DocketError } from "../client/errors.ts";
import { sleep } from "../client/retry.ts";
import { holderOf } from "../host/folder.ts";
import { type Server, serve } from "../host/serve.ts";
import type { Upstream } from "./bridge.ts";
import { firstKey, personalKeyFile } from "./first-key.ts";
import { DIST, untilAskedToStop } from "./runtime.ts";
import { warn } from "./terminal.ts";

const PATIENCE = 30_000;

/**
 * The user's own workspace, in a data folder that several processes may want at once. Whichever locks
 * the folder serves it, and the others connect to that one, until it ends and one of them takes over.
 */
export function personalWorkspace(folder: string) {
  let own: Server | undefined;
  const stop = async () => own?.stop();

  async function startOrJoin() {
    if (own) return own;
    own = await serve({ dist: DIST, folder, vars: { LOG_LEVEL: "error" }, onLog: warn });
    if (!own) return holderOf(folder);
    void untilAskedToStop()
      .then(stop)
      .then(() => process.exit(0));
    return own;
  }

  async function find(): Promise<Upstream> {
    for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(100)) {
      const holder = await startOrJoin();
      if (!holder) continue;
      try {
        const { key } = await firstKey(
          holder.origin,
          holder.adminToken,
          "personal",
          personalKeyFile(folder),
        );
        return { url: holder.origin, key };
      } catch (error) {
        // The holder may have ended just now.
        if (!(error instanceof DocketError) || error.code !== "network") throw error;
      }
    }
    throw new DocketError("unavailable", `Another process holds ${folder}, but does not answer.`);
  }
  return { find, stop };
}

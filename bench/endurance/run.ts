// Kills the server as it upgrades and under load, then loads it for a long time. It fails if anything is lost or leaks.
import { parseArgs } from "node:util";
import { Bench } from "../servers.ts";
import { surviveLoad } from "./crashes.ts";
import { soak } from "./soak.ts";
import { surviveUpgrade } from "./upgrade.ts";

const { values } = parseArgs({
  options: {
    kills: { type: "string", default: "250" },
    minutes: { type: "string", default: "10" },
    /** The size of the workspace that is upgraded. With 0, all kills come under load. */
    tasks: { type: "string" },
  },
});
const kills = Number(values.kills);
const minutes = Number(values.minutes);
// A short run upgrades a smaller workspace, so that it stays short.
const tasks = Number(values.tasks ?? (kills < 10 ? 20_000 : 100_000));

// This many land in the migration, and as many in the reindexing.
const upgradeKills = tasks > 0 ? Math.ceil(kills / 50) : 0;
const loadKills = kills - 2 * upgradeKills;

await using bench = new Bench();
if (upgradeKills > 0) await surviveUpgrade(bench.scratch, tasks, upgradeKills);
if (loadKills > 0) await surviveLoad(bench.scratch, loadKills);
if (minutes > 0) await soak(await bench.docket({ inspect: true }), minutes * 60_000);

// Kills the server under load, then loads it for a long time. It fails if anything is lost or leaks.
import { parseArgs } from "node:util";
import { Bench } from "../servers.ts";
import { survive } from "./crashes.ts";
import { soak } from "./soak.ts";

const { values } = parseArgs({
  options: { kills: { type: "string", default: "50" }, minutes: { type: "string", default: "10" } },
});
const kills = Number(values.kills);
const minutes = Number(values.minutes);

await using bench = new Bench();
if (kills > 0) await survive(bench.scratch, kills);
if (minutes > 0) await soak(await bench.docket({ inspect: true }), minutes * 60_000);

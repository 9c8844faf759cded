import { randomUUID } from "node:crypto";
import path from "node:path";
import { bundle } from "../scripts/bundle.ts";
import { DOCKET_OBJECTS, type Host, host } from "../src/host/workerd.ts";
import type { Target } from "./load.ts";

export type Server = Host & Target & { name: string };

export async function startBaseline(name: string, scratch: string): Promise<Server> {
  const dataDir = path.join(scratch, name);
  const file = await bundle(`bench/baselines/${name}.ts`, dataDir);
  return { name, ...(await host({ path: file, objects: { TENANTS: "Tenant" } }, { dataDir })) };
}

/** The product with its default settings, but for rate limits that the load cannot reach. */
export async function startDocket(scratch: string): Promise<Server> {
  const dataDir = path.join(scratch, "docket");
  const file = await bundle("src/index.ts", dataDir);
  const vars = { ADMIN_TOKEN: randomUUID() };
  const server = await host({ path: file, objects: DOCKET_OBJECTS }, { dataDir, vars });
  const limits = { credential_per_minute: 1e9, workspace_per_minute: 1e9 };
  const response = await fetch(`${server.origin}/admin/v1/workspaces`, {
    method: "POST",
    headers: { authorization: `Bearer ${vars.ADMIN_TOKEN}` },
    body: JSON.stringify({ id: "bench", limits }),
  });
  return { name: "docket", ...server, token: JSON.parse(await response.text()).key };
}

import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished } from "vitest";
import { answersOf } from "../promises/answers.ts";
import { audit } from "./audit.ts";
import { createMany } from "./clients.ts";
import { furnish } from "./showroom.ts";
import { filing } from "./transfer.ts";
import { admin, eventually } from "./workspace.ts";

export const stubOf = (id, namespace = env.WORKSPACES) => namespace.get(namespace.idFromString(id));

export const sqlIn = (stub) => (query) =>
  runInDurableObject(stub, (_, { storage }) => storage.sql.exec(query).toArray());

/** Bytes that do not compress, in a file that takes several pages of a copy. */
export function noise(bytes) {
  const file = new Uint8Array(bytes);
  for (let at = 0; at < bytes; at += 65_536) crypto.getRandomValues(file.subarray(at, at + 65_536));
  return file;
}

/** A workspace with work under way, and the operator's calls on it. `pages` makes a copy take several. */
export async function operated({ pages = false, ...settings } = {}) {
  const w = await filing(settings);
  onTestFinished(() => admin("DELETE", `/${w.id}`));
  await furnish({ agent: w, docket: w.docket });
  if (pages) {
    await createMany(w, 30, (n) => ({ title: `Bulk ${n}`, description: "lorem ".repeat(9000) }));
    await w.upload("noise.bin", noise(2_500_000), { keep: true });
  }
  return { ...w, ...operatorOf(w.id), answers: () => answersOf(w.docket) };
}

export function operatorOf(id) {
  /** Waits for the end of a restore or a move, and checks the tables of the object that took over. */
  async function finished({ status, body }) {
    expect([200, 202], body.detail).toContain(status);
    const operation = await eventually(async () => {
      const { body: latest } = await admin("GET", `/${id}/operations/${body.id}`);
      expect(latest.status).not.toBe("running");
      return latest;
    });
    if (operation.status === "done") expect(await audit(sqlIn(stubOf(operation.id)))).toEqual([]);
    return operation;
  }
  return {
    finished,
    /** Why a restore fails, whether that is known at once or later. */
    async failure(from) {
      const response = await admin("POST", `/${id}/restore`, from);
      return response.status === 202 ? (await finished(response)).error : response.body.detail;
    },
    backUp: async () => (await admin("POST", `/${id}/backups`)).body.id,
    backups: async () => (await admin("GET", `/${id}/backups`)).body.backups,
    restore: async (from) => finished(await admin("POST", `/${id}/restore`, from)),
    move: async (location_hint = "weur") =>
      finished(await admin("POST", `/${id}/move`, { location_hint })),
  };
}

export async function filesOf(id) {
  return (await env.BACKUPS.list({ prefix: `${id}/` })).objects.map(({ key }) => key);
}

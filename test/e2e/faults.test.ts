import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { scratchFolder, until } from "../support/server.ts";

const DOCKET = [process.execPath, path.resolve("dist/cli/main.js")];

/** Runs a command with a disk of 8 MB at a folder. Only that command sees it, and it ends with the command. */
const withSmallDisk = (folder) => [
  "unshare",
  "--mount",
  "sh",
  "-c",
  'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"',
  folder,
];
const [unshare, ...trial] = withSmallDisk("/tmp");
// It takes Linux, and the right to mount.
const canMount = spawnSync(unshare, [...trial, "true"]).status === 0;

test.runIf(canMount)(
  "a full disk is named by /health and by writes, until there is room again",
  async () => {
    const disk = scratchFolder();
    const docket = cli({ ADMIN_TOKEN: "admin" }, [...withSmallDisk(disk), ...DOCKET]);
    const { origin, child } = await docket.serve(["--data", `${disk}/data`, "--no-link"]);
    const send = async (path, token, body) => {
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const init = body && { method: "POST", headers, body: JSON.stringify(body) };
      return (await fetch(origin + path, init)).json();
    };
    const healthIs = (status) => until(async () => (await send("/health")).status === status);
    const { key } = await send("/admin/v1/workspaces", "admin", { id: "acme" });
    const write = () => send("/v1/tools/create_task", key, { title: "x" });
    await write();
    await healthIs("ok");

    const filler = `/proc/${child.pid}/root${disk}/filler`;
    expect(() => writeFileSync(filler, Buffer.alloc(9_000_000))).toThrow("ENOSPC");
    await healthIs(503);
    const answers = [
      await send("/health"),
      await write(),
      await send("/admin/v1/workspaces", "admin", { id: "other" }),
      await send("/oauth/register", "", { redirect_uris: ["http://localhost/back"] }),
    ];
    for (const answer of answers) {
      expect(answer).toMatchObject({
        status: 503,
        detail: expect.stringContaining("disk is full"),
        details: { reason: "disk_full" },
      });
    }

    rmSync(filler);
    await healthIs("ok");
    expect((await write()).task.id).toBe("T-2");
  },
);

test("serve warns when it may open too few files, unless only the soft limit is low", async () => {
  const startedWith = async (ulimit) => {
    const limited = ["sh", "-c", `${ulimit} && exec "$@"`, "sh", ...DOCKET];
    return (await cli({}, limited).serve(["--no-link"])).err;
  };
  expect(await startedWith("ulimit -n 1024")).toMatch(/only 1024 files.*about 3\d\d workspaces/);
  expect(await startedWith("ulimit -S -n 1024")).not.toContain("only 1024");
});

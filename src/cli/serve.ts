import { accessSync, constants, mkdirSync } from "node:fs";
import path from "node:path";
import { DocketClient } from "../client/client.ts";
import { DocketError } from "../client/errors.ts";
import { readIfThere } from "../host/files.ts";
import type { Holder } from "../host/folder.ts";
import { openFilesWarning } from "../host/open-files.ts";
import { readConfig, SETTING_NAMES } from "../model/config.ts";
import { attempt } from "../model/failure.ts";
import { consoleLink, firstKey, personalKeyFile } from "./first-key.ts";
import { DIST, needRecentNode, untilAskedToStop } from "./runtime.ts";
import { print, warn } from "./terminal.ts";

export interface ServeOptions {
  port: number;
  host: string;
  data: string;
  backups?: string;
  publicUrl?: string;
  insecure?: boolean;
  link: boolean;
  allowOutbound?: string[];
}

export async function serveCommand(options: ServeOptions): Promise<never> {
  const { host, port, insecure, allowOutbound } = options;
  const { publicUrl } = options;
  if (
    !/^(localhost|127(\.\d+){3}|::1)$/.test(host) &&
    !publicUrl?.startsWith("https:") &&
    !insecure
  ) {
    const message = `On ${host}, keys would cross the network in plain text. Put a TLS proxy in front and give its address as --public-url https://…, or accept the risk with --insecure.`;
    throw new DocketError("invalid_argument", message);
  }

  // The Worker is given nothing of the environment but its settings.
  const environment: NodeJS.ProcessEnv = { ...process.env, PUBLIC_URL: publicUrl };
  const settings = SETTING_NAMES.flatMap((name) =>
    environment[name] ? [[name, environment[name]]] : [],
  );
  const vars = Object.fromEntries(settings);
  const checked = attempt(() => readConfig(vars, ""));
  if (!checked.ok) throw new DocketError("invalid_argument", checked.failure.message);
  await needRecentNode();

  const folder = path.resolve(options.data);
  const { serve } = await import("../host/serve.ts");
  const server = await serve({
    dist: DIST,
    folder,
    backups: options.backups && writableFolder(options.backups),
    address: host,
    port,
    vars,
    allowOutbound,
    onLog: print,
  }).catch((error) => {
    if (Object(error).code !== "ERR_ADDRESS_IN_USE") throw error;
    throw new DocketError("conflict", `Port ${port} is in use. Choose another with --port.`);
  });
  if (!server)
    throw new DocketError(
      "conflict",
      `Another Docket is using ${folder}. Stop it, or choose another folder with --data.`,
    );

  const stopping = untilAskedToStop();
  const link = options.link && (await personalLink(server, folder));
  warn(`Docket is serving ${folder} at ${server.origin}`);
  const fewFiles = openFilesWarning();
  if (fewFiles) warn(fewFiles);
  if (!vars.ADMIN_TOKEN) warn(`ADMIN_TOKEN is in ${path.join(folder, "admin-token")}`);
  if (link)
    warn(
      `The console of the workspace "personal" (this link signs in once, within an hour): ${link}`,
    );
  warn(
    `With ADMIN_TOKEN in the environment, make a workspace: docket workspaces create main --url ${server.origin}`,
  );
  await stopping;
  await server.stop();
  process.exit(0);
}

/** A mistake here would otherwise show only with the first daily backup. */
function writableFolder(given: string): string {
  const folder = path.resolve(given);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    return folder;
  } catch (cause) {
    const message = `Backups cannot be kept in ${folder}: ${Object(cause).message}`;
    throw new DocketError("invalid_argument", message, { cause });
  }
}

/** An empty server gets the personal workspace. On any other, workspaces are the operator's business. */
async function personalLink({ origin: url, adminToken }: Holder, folder: string) {
  const keyFile = personalKeyFile(folder);
  const operator = new DocketClient({ url, key: adminToken });
  try {
    const { workspaces } = await operator.request<{ workspaces: unknown[] }>(
      "GET",
      "/admin/v1/workspaces?limit=1",
    );
    const isNew = workspaces.length === 0 && !readIfThere(keyFile);
    const key = isNew
      ? (await firstKey(url, adminToken, "personal", keyFile)).key
      : readIfThere(keyFile);
    return key && (await consoleLink(new DocketClient({ url, key })));
  } catch (error) {
    // That workspace may be erased or suspended, which is no reason not to serve the others.
    if (error instanceof DocketError) return undefined;
    throw error;
  }
}

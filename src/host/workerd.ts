import { type ChildProcess, spawn } from "node:child_process";
import { channel } from "node:diagnostics_channel";
import { once } from "node:events";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { convertV4MiniflareOptions, Miniflare, type Request, type Response } from "miniflare";
import { backupFolder } from "./backup-folder.ts";
import { damagedFiles } from "./damaged-files.ts";
import { diskService } from "./disk.ts";

/** A bundled Worker and what it needs from its host. */
export interface Bundle {
  path: string;
  /** Modules beside it that it imports. */
  imports?: string[];
  /** Class names by binding. */
  objects: Record<string, string>;
}

export interface Hosting {
  /** Where the Durable Objects keep their databases. */
  dataDir: string;
  /** Where backups are kept. By default that is in `dataDir`. */
  backupDir?: string;
  /** What object ids derive from. With another, the same data cannot be found. */
  objectKey?: string;
  vars?: Record<string, string>;
  address?: string;
  port?: number;
  /** Makes the Worker's outbound requests. */
  outbound?(request: Request): Promise<Response>;
  onLog?(line: string): void;
  /** Opens V8's inspector on loopback, for measuring. */
  inspect?: boolean;
}

export interface Host {
  origin: string;
  /** Of the workerd process. */
  pid: number | undefined;
  inspector: URL | undefined;
  stop(): Promise<void>;
}

// These repeat wrangler.toml. A test holds the two together.
export const COMPATIBILITY_DATE = "2026-12-01";
export const COMPATIBILITY_FLAGS = ["global_fetch_strictly_public", "no_nodejs_global_timers"];
export const DOCKET_OBJECTS = {
  WORKSPACES: "Workspace",
  DIRECTORY: "Directory",
  METRICS: "Metrics",
  THROTTLES: "Throttle",
  ACCOUNTS: "Account",
};

/** Docket, as the build leaves it in a folder. */
export function docketIn(dist: string): Bundle {
  return {
    path: path.join(dist, "worker/index.js"),
    imports: ["parsers.js", "sign-in-libraries.js", "console-files.js"],
    objects: DOCKET_OBJECTS,
  };
}

/** How long requests under way get to finish. Open streams never would. */
const GRACE_MS = 1000;

/** Runs a Worker on a local workerd, on a socket of its own: Miniflare's usual one adds a proxy. */
export async function host(bundle: Bundle, hosting: Hosting): Promise<Host> {
  const objects = Object.entries(bundle.objects).map(([binding, className]) => [
    binding,
    {
      className,
      useSQLite: true,
      unsafeUniqueKey: hosting.objectKey && `${hosting.objectKey}-${className}`,
    },
  ]);
  const folder = path.resolve(bundle.path, "..");
  const files = [path.basename(bundle.path), ...(bundle.imports ?? [])];
  const options = convertV4MiniflareOptions({
    cf: false,
    inspectorPort: hosting.inspect ? 0 : undefined,
    resourcePersistencePath: hosting.dataDir,
    handleStructuredLogs: ({ message }: { message: string }) => hosting.onLog?.(message),
    name: "docket",
    modulesRoot: folder,
    modules: files.map((file) => ({ type: "ESModule", path: path.resolve(folder, file) })),
    compatibilityDate: COMPATIBILITY_DATE,
    compatibilityFlags: COMPATIBILITY_FLAGS,
    kvNamespaces: ["OAUTH_KV"],
    serviceBindings: {
      BACKUP_FOLDER: backupFolder(hosting.backupDir ?? path.join(hosting.dataDir, "backups")),
      DAMAGED_FILES: damagedFiles(hosting.dataDir),
      HOST_DISK: diskService(hosting.dataDir),
    },
    bindings: hosting.vars,
    durableObjects: Object.fromEntries(objects),
    outboundService: hosting.outbound,
    unsafeDirectSockets: [{ host: hosting.address ?? "127.0.0.1", port: hosting.port ?? 0 }],
  });

  const watch = watchRuntime();
  const miniflare = new Miniflare(options);
  try {
    const { origin } = await miniflare.unsafeGetDirectURL("docket");
    const runtime = watch.runtime();
    const stop = async () => {
      watch.end();
      if (runtime?.kill("SIGTERM"))
        await Promise.race([once(runtime, "exit"), sleep(GRACE_MS, null, { ref: false })]);
      await miniflare.dispose();
    };
    return {
      origin,
      pid: runtime?.pid,
      inspector: hosting.inspect ? await miniflare.getInspectorURL() : undefined,
      stop,
    };
  } catch (error) {
    watch.end();
    // It fails with the same error, having cleaned up.
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}

/** Kills a process when its own standard input closes, as that does however its parent ends. */
const WATCHDOG = `for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.stdin.resume().on("close", () => { try { process.kill(+process.argv[1], "SIGKILL") } catch {} })`;

const guarded = new WeakSet<ChildProcess>();

/**
 * Finds the workerd that Miniflare starts, which it does not expose. If this process were killed
 * outright, that one would keep the port and go on writing to the data, so each gets a watchdog.
 */
function watchRuntime() {
  let runtime: ChildProcess | undefined;
  const onChild = (message: unknown) => {
    // This is the documented shape of the channel's messages.
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      if (!/workerd(\.exe)?$/.test(child.spawnfile)) return;
      runtime = child;
      if (guarded.has(child)) return;
      guarded.add(child);
      const watchdog = spawn(process.execPath, ["-e", WATCHDOG, `${child.pid}`], {
        stdio: ["pipe", "ignore", "ignore"],
      });
      child.once("exit", () => watchdog.kill("SIGKILL"));
    });
  };
  const children = channel("child_process");
  children.subscribe(onChild);
  return { runtime: () => runtime, end: () => children.unsubscribe(onChild) };
}

import { readFile } from "node:fs/promises";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";

/** A bundled Worker and what it needs from its host. */
export interface Bundle {
  path: string;
  /** Class names by binding. */
  objects: Record<string, string>;
}

export interface Hosting {
  /** Where the Durable Objects keep their databases. */
  dataDir: string;
  vars?: Record<string, string>;
  port?: number;
  onLog?(line: string): void;
}

export interface Host {
  origin: string;
  stop(): Promise<void>;
}

// These repeat wrangler.toml. A test holds the two together.
export const COMPATIBILITY_DATE = "2026-12-01";
export const COMPATIBILITY_FLAGS = ["global_fetch_strictly_public"];
export const DOCKET_OBJECTS = {
  WORKSPACES: "Workspace",
  DIRECTORY: "Directory",
  METRICS: "Metrics",
  THROTTLES: "Throttle",
};

/** Runs a Worker on a local workerd, on a socket of its own: Miniflare's usual one adds a proxy. */
export async function host(bundle: Bundle, hosting: Hosting): Promise<Host> {
  const objects = Object.entries(bundle.objects).map(([binding, className]) => [
    binding,
    { className, useSQLite: true },
  ]);
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      cf: false,
      resourcePersistencePath: hosting.dataDir,
      handleStructuredLogs: ({ message }: { message: string }) => hosting.onLog?.(message),
      name: "docket",
      modules: true,
      script: await readFile(bundle.path, "utf8"),
      compatibilityDate: COMPATIBILITY_DATE,
      compatibilityFlags: COMPATIBILITY_FLAGS,
      kvNamespaces: ["OAUTH_KV"],
      bindings: hosting.vars,
      durableObjects: Object.fromEntries(objects),
      unsafeDirectSockets: [{ host: "127.0.0.1", port: hosting.port ?? 0 }],
    }),
  );
  const { origin } = await miniflare.unsafeGetDirectURL("docket");
  return { origin, stop: () => miniflare.dispose() };
}

import { z } from "zod";
import type { InstanceOptions } from "../edge/instance.ts";
import type { Actor, Scope } from "../model/access.ts";
import { line, predicate, strict } from "../model/parse.ts";
import { DEFAULT_SITE } from "../model/web.ts";
import type { WorkspaceOptions } from "../objects/state.ts";
import { TOOLS } from "../tools/catalogue.ts";
import type { Tool } from "../tools/tool.ts";

/**
 * Who a request is from, by the vendor's own login.
 *
 * @example
 * const identity: Identity = { workspace: "acme", subject: "user-17", name: "Support bot", scope: "write" };
 */
export interface Identity {
  /** The workspace's id: 1 to 64 letters, digits, dots, hyphens or underscores. */
  workspace: string;
  /** Your own id of the user. History shows `user_<subject>`. */
  subject: string;
  name?: string | undefined;
  scope: Scope;
}

/**
 * A call that `authorize` is asked about. Its arguments have been checked, and their ids are spelled as in results.
 *
 * @example
 * function authorize({ actor, tool }: AuthorizeRequest) {
 *   if (tool === "delete_task" && actor.scope !== "admin") throw new Refusal("forbidden", "Only admins delete.");
 * }
 */
export interface AuthorizeRequest {
  actor: Actor;
  workspace: string;
  tool: string;
  args: Record<string, unknown>;
  /**
   * Set when the tool is not called directly: the name of the tool that calls it, or `upload`,
   * `download`, `import`, `export`, `resource` or `events` for a route that stands for the call.
   */
  via?: string | undefined;
}

/**
 * How a vendor makes Docket its own. Every option may be left out.
 *
 * @example
 * const options: DocketOptions = { name: "Acme", accent: "#0a7d55", basePath: "/docket" };
 */
export interface DocketOptions<Env = unknown> {
  /** Shown by MCP, the consent page and the console. */
  name?: string;
  /** An image's URL: `https:`, `data:`, or a path on the same host. */
  logo?: string;
  /** A CSS colour, such as `#0a7d55`. */
  accent?: string;
  /** Added to the instructions that MCP gives a model. */
  instructions?: string;
  /** The path that every route is under, such as `/docket`. */
  basePath?: string;
  /** Served beside the built-in tools. */
  tools?: Tool[];
  /** SQL for your own tables, whose names start with `app_`. Each runs once in each workspace, so only append. */
  migrations?: string[];
  /** Your own login. Return nothing to have Docket try its own credentials. Leave the request's body unread. */
  authenticate?(
    request: Request,
    env: Env,
  ): Identity | null | undefined | Promise<Identity | null | undefined>;
  /** Creates a workspace when `authenticate` or a JWT first names it, unless it was erased. */
  createWorkspaces?: boolean;
  /** Your own rule of access, after Docket's. It runs in the workspace, so it cannot await. It refuses by throwing a `Refusal`. */
  authorize?(request: AuthorizeRequest): void;
}

const TOOL_KINDS = ["read", "write", "edge"];

const isFunction = (value: unknown) => typeof value === "function";

const Options = strict({
  name: line(60).default(DEFAULT_SITE.name),
  logo: z
    .string()
    .regex(
      /^(https?:\/\/[\w.:-]+\/|data:image\/|\/(?!\/))/,
      "must be an https: or data: URL, or a path that starts with /",
    )
    .optional(),
  accent: z
    .string()
    .regex(
      /^(#[\da-f]{3,8}|[a-z]+|[a-z]+\([\w\s.,%/-]+\))$/i,
      "must be a CSS colour such as #0a7d55",
    )
    .optional(),
  instructions: z.string().optional(),
  basePath: z
    .string()
    .overwrite((path) => path.replace(/\/$/, ""))
    .regex(/^(\/[\w~-][\w.~-]*)*$/, "must be a path such as /docket")
    .default(""),
  tools: z
    .array(
      z.custom<Tool>(
        (tool) => TOOL_KINDS.includes(Object(tool).kind),
        "must come from readTool, writeTool or edgeTool",
      ),
    )
    .default([]),
  migrations: z
    .array(
      z
        .string()
        .refine(createsOnlyVendorTables, "must give each table a name that starts with app_"),
    )
    .default([]),
  authenticate: z
    .custom<InstanceOptions["authenticate"]>(isFunction, "must be a function")
    .optional(),
  createWorkspaces: z.boolean().default(false),
  authorize: z
    .custom<WorkspaceOptions["authorize"]>(
      (rule) => isFunction(rule) && !isAsync(rule),
      "must be a function that is not async, as it runs inside the workspace's call. Await in authenticate or an edgeTool",
    )
    .optional(),
});

export function isAsync(run: unknown): boolean {
  return Object(run)[Symbol.toStringTag] === "AsyncFunction";
}

function createsOnlyVendorTables(migration: string): boolean {
  const named =
    /\b(?:(?:CREATE|ALTER|DROP)\s+(?:VIRTUAL\s+)?(?:TABLE|VIEW)\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?|RENAME\s+TO\s+)["`[]?(\w+)/gi;
  return [...migration.matchAll(named)].every(([, name]) => name?.startsWith("app_"));
}

/** Checks the options as the Worker starts, so that a mistake fails a deploy and not a customer's call. */
export function readOptions(given: object): InstanceOptions & WorkspaceOptions {
  const { data: options, error } = Options.safeParse(given, { error: predicate });
  if (!options) {
    const faults = error.issues.map(({ path, message }) =>
      `${z.core.toDotPath(path)} ${message}`.trim(),
    );
    throw new TypeError(`createDocket: ${faults.join("; ")}`);
  }
  const {
    name,
    logo,
    accent,
    basePath,
    instructions,
    migrations,
    authenticate,
    createWorkspaces,
    authorize,
  } = options;
  const slug =
    name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? DEFAULT_SITE.slug;
  const site = { name, slug, basePath, logo, accent };
  const tools = catalogueOf(options.tools);
  return { site, tools, instructions, migrations, authenticate, createWorkspaces, authorize };
}

/** History gives these as the tool of a change that no tool made. */
const RESERVED_NAMES = ["upload", "import"];

function catalogueOf(vendorTools: Tool[]): ReadonlyMap<string, Tool> {
  const tools = new Map<string, Tool>(TOOLS.map((tool) => [tool.name, tool]));
  for (const tool of vendorTools) {
    if (tools.has(tool.name) || RESERVED_NAMES.includes(tool.name))
      throw new TypeError(
        `createDocket: there is already a tool named ${tool.name}. Give yours another name.`,
      );
    tools.set(tool.name, tool);
  }
  return tools;
}

import { z } from "zod";
import { Refusal } from "./failure.ts";
import { LOG_LEVELS } from "./log.ts";
import { WorkspaceId } from "./workspace.ts";

// The deployment's settings, from which docs/settings.md is generated. Each arrives as text, except
// that a value under `[vars]` in wrangler.toml keeps its own type.

const Text = z.union([z.string(), z.number().transform(String)], "must be text");

const List = Text.transform((list) =>
  list
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean),
);

const Switch = z.union(
  [z.boolean(), z.stringbool({ truthy: ["true"], falsy: ["false"] })],
  "must be true or false",
);

const HttpUrl = z.url({
  protocol: /^https?$/,
  error: "must be a URL that starts with https:// or http://",
});

const KeySet = z.preprocess(
  (value) => (typeof value === "string" ? parseJson(value) : value),
  z.object(
    { keys: z.array(z.looseObject({}), "must be a JSON key set") },
    'must be a JSON key set, as in {"keys": […]}',
  ),
);

/** A provider sees a client secret, so plain HTTP will do only on this machine. */
const ProviderUrl = HttpUrl.refine(
  (url) => /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url),
  "must be an https:// URL",
);

const EMAIL_DOMAIN = /^[\p{L}\d-]+(\.[\p{L}\d-]+)+$/u;

const SignUp = List.transform((items) => items.map((item) => item.toLowerCase().replace(/^@/, "")))
  .refine(
    (items) => /^(open|closed)$/.test(`${items}`) || items.every((item) => EMAIL_DOMAIN.test(item)),
    "must be closed, open, or a list of e-mail domains such as example.com",
  )
  .transform((items) => (["open", "closed"] as const).find((word) => word === `${items}`) ?? items);

/** A host as a Content-Security-Policy can name it. A wildcard must leave at least two labels. */
const FRAMING_HOST = /^(\*\.[a-z\d-]+\.)?[a-z\d-]+(\.[a-z\d-]+)*$/;

function isFramingOrigin(text: string): boolean {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) return false;
  return url.href === `${url.origin}/` && FRAMING_HOST.test(url.hostname);
}

const FrameAncestors = List.refine(
  (items) => items.every(isFramingOrigin),
  "must be origins with commas between them and no path, such as https://app.example.com or https://*.example.com",
).transform((items) => items.map((item) => new URL(item).origin));

export const LogLevel = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}`));

export const BackupDays = z.preprocess(
  (days) => (days === "" ? undefined : days),
  z.coerce.number("must be a number of days").min(1, "must be at least 1").default(30),
);

export const Settings = z.object({
  ADMIN_TOKEN: List.default([]).describe(
    "Secret. Opens the admin API, which is shut without it. Give two while you rotate it",
  ),
  METRICS_TOKEN: List.default([]).describe("Secret. Opens only /metrics"),
  PROXY_SECRET: Text.optional().describe(
    "Secret. A proxy in front of docket serve sends it to prove who the client is",
  ),
  PUBLIC_URL: HttpUrl.transform((url) => new URL(url))
    .optional()
    .describe(
      "The address that clients use, if it is on your own domain. A path in it must be the basePath",
    ),
  ALLOWED_HOSTS: List.transform((hosts) => hosts.map((host) => host.toLowerCase()))
    .default([])
    .describe("More host names to answer to"),
  ALLOWED_ORIGINS: List.default([]).describe("Origins whose pages may call the server, or *"),
  FRAME_ANCESTORS: FrameAncestors.default([]).describe("Origins whose pages may embed the board"),
  LOG_LEVEL: LogLevel.default("info").describe("debug, info, warn, error or off"),
  OAUTH_CLIENT_DOCUMENTS: Switch.default(true).describe(
    "false stops the fetching of OAuth client metadata documents. Dynamic registration stays",
  ),
  JWT_ISSUER: Text.optional().describe("The iss that a vendor's JWT must have"),
  JWT_AUDIENCE: Text.optional().describe("The aud that a vendor's JWT must have"),
  JWT_JWKS_URL: HttpUrl.optional().describe(
    "Where the vendor's public keys are. Fetched every 10 minutes, and for an unknown kid at most every 5 seconds",
  ),
  JWT_JWKS: KeySet.optional().describe(
    "The vendor's public keys as JSON, in place of JWT_JWKS_URL",
  ),
  JWT_ALGORITHMS: List.default(["RS256", "ES256", "EdDSA"]).describe(
    "The algorithms that a JWT may be signed with",
  ),
  JWT_WORKSPACE_CLAIM: Text.default("workspace").describe(
    "The claim that holds the workspace's id",
  ),
  JWT_SCOPE_CLAIM: Text.default("scope").describe("The claim that holds the scope"),
  JWT_CREATE_WORKSPACES: Switch.default(false).describe(
    "true creates a workspace when a JWT first names it, unless it was erased",
  ),
  VENDOR_LOGIN_URL: HttpUrl.optional().describe("The vendor's page for signing people in"),
  VENDOR_NAME: Text.optional().describe("The name on the button that leads to that page"),
  VENDOR_GRANT_DAYS: z.coerce
    .number("must be a number of days")
    .positive("must be more than 0")
    .default(30)
    .describe("How long a sign-in through the vendor's login lasts"),
  BACKUP_DAYS: BackupDays.describe("How long backups are kept. The newest is always kept"),
  WORKSPACE_TEMPLATE: Text.pipe(WorkspaceId)
    .optional()
    .describe("The workspace to copy into each one that is made by sign-up or on first use"),
  SIGNUP: SignUp.default("closed").describe(
    "Who may make a workspace: closed, open, or a list of e-mail domains",
  ),
  OIDC_ISSUER: ProviderUrl.optional().describe("An OpenID provider that people can sign in with"),
  OIDC_CLIENT_ID: Text.optional().describe("Your client's id at that provider"),
  OIDC_CLIENT_SECRET: Text.optional().describe("Secret. Your client's secret at that provider"),
  OIDC_NAME: Text.optional().describe("The name on that provider's button"),
  GITHUB_URL: ProviderUrl.default("https://github.com").describe(
    "GitHub, or your Enterprise Server",
  ),
  GITHUB_CLIENT_ID: Text.optional().describe(
    "Your GitHub OAuth app's id, with which people can sign in",
  ),
  GITHUB_CLIENT_SECRET: Text.optional().describe("Secret. That app's secret"),
});

/** Each of these is of no use without the other. */
const PAIRS = [
  ["OIDC_ISSUER", "OIDC_CLIENT_ID"],
  ["GITHUB_CLIENT_ID", "GITHUB_CLIENT_SECRET"],
] as const;

export type Config = z.output<typeof Settings>;

export const SETTING_NAMES = Settings.keyof().options;

export const DEFAULT_CONFIG: Config = Settings.parse({});

/** Reads the settings in an environment. A bad one is named, but not quoted, as it may be a secret. */
export function readConfig(env: object, basePath: string): Config {
  const given = SETTING_NAMES.map((name) => [name, Reflect.get(env, name)]);
  const parsed = Settings.safeParse(Object.fromEntries(given.filter(([, value]) => value !== "")));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw badSetting(String(issue?.path[0]), `${issue?.message}`);
  }
  const path = parsed.data.PUBLIC_URL?.pathname.replace(/\/$/, "");
  if (path && path !== basePath) {
    const wanted = basePath ? `no path, or the basePath ${basePath}` : "no path";
    throw badSetting(
      "PUBLIC_URL",
      `must have ${wanted}. To serve under a path, give createDocket a basePath`,
    );
  }
  checkProviders(parsed.data);
  return parsed.data;
}

function checkProviders(config: Config): void {
  for (const pair of PAIRS) {
    const given = pair.find((name) => config[name]);
    const missing = pair.find((name) => !config[name]);
    if (given && missing) throw badSetting(missing, `is needed with ${given}`);
  }
  if (Array.isArray(config.SIGNUP) && !config.OIDC_ISSUER && !config.GITHUB_CLIENT_ID)
    throw badSetting(
      "SIGNUP",
      "lists e-mail domains, so OIDC_ISSUER or GITHUB_CLIENT_ID must name a provider to verify addresses",
    );
}

function badSetting(setting: string, problem: string): Refusal {
  return new Refusal("internal", `The server's setting ${setting} ${problem}.`, { setting });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

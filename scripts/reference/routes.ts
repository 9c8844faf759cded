import { registerHooks } from "node:module";
import { z } from "zod";
import { toJsonSchema } from "../../src/tools/json-schema.ts";
import { code, table } from "./markdown.ts";

const SECTIONS = {
  workspace: [
    "With a workspace's credential",
    "Send a key, an OAuth token or a vendor's JWT as `Authorization: Bearer`. The console sends its cookie.",
  ],
  operator: ["With ADMIN_TOKEN", "Send it as `Authorization: Bearer`."],
  metrics: ["With METRICS_TOKEN", "`ADMIN_TOKEN` also works."],
  account: ["With an account's cookie", "Only the console calls these."],
  none: ["With no credential", "Those that sign someone in check what they are sent."],
};

/** What this page reads of src/edge/route.ts's `Route`, whose own type needs the Worker's globals. */
const Route = z.object({
  method: z.string(),
  path: z.string(),
  summary: z.string().min(1),
  credential: z.string().refine((name) => name in SECTIONS, "needs a section in this page"),
  input: z.instanceof(z.ZodObject).optional(),
  takesFile: z.boolean().optional(),
});
type Route = z.infer<typeof Route>;

/** The routes are only read, never served, so an empty class can stand for what workerd provides. */
async function loadRoutes(): Promise<Route[]> {
  const standIn = "data:text/javascript,export class WorkerEntrypoint {}";
  registerHooks({
    resolve: (name, context, next) => next(name === "cloudflare:workers" ? standIn : name, context),
  });
  // The OAuth library warns as it loads unless it sees this flag, which wrangler.toml sets.
  Object.assign(globalThis, {
    Cloudflare: { compatibilityFlags: { global_fetch_strictly_public: true } },
  });
  const { ROUTES } = await import(import.meta.resolve("../../src/edge/routes.ts"));
  return z.array(Route).parse(ROUTES);
}

function inputOf({ input, takesFile }: Route): string {
  const { properties = {}, required = [] } = input ? toJsonSchema(input, "input") : {};
  const names = Object.keys(properties).map((name) =>
    required.includes(name) ? `**${code(name)}**` : code(name),
  );
  return (takesFile ? ["a file", ...names] : names).join(", ");
}

function row(route: Route): string[] {
  const path = route.path.replace(/:(\w+)(\{.*\})?/g, "{$1}");
  return [code(`${route.method} ${path}`), route.summary.replaceAll("<", "&lt;"), inputOf(route)];
}

const routes = await loadRoutes();
const sections = Object.entries(SECTIONS).map(([needed, [heading, how]]) => {
  const rows = routes.filter(({ credential }) => credential === needed).map(row);
  return `## ${heading}\n\n${how}\n\n${table(["Route", "Does", "Takes"], rows)}\n`;
});

export const routesPage = `# Routes

Generated from \`src/edge/\` by \`npm run reference\`. \`GET /v1/openapi.json\` has every schema.

Inputs in bold are required. They go in a JSON body for POST and PATCH, and otherwise in the query.
A route that takes a file has the file itself as its body, and its inputs in the query.
A failure is \`application/problem+json\`, with a [\`code\`](calling.md#errors) and its message in \`detail\`.

${sections.join("\n")}`;

import type { z } from "zod";
import { parse } from "../model/parse.ts";
import { WORKSPACE_PARAMETER } from "../model/web.ts";
import { lenient } from "../tools/arguments.ts";
import { toJsonSchema } from "../tools/json-schema.ts";
import type { Account } from "./accounts/account.ts";
import { readJson } from "./body.ts";
import type { CallerContext, Context } from "./context.ts";

interface Described<Input extends z.ZodObject = z.ZodObject> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  /** The query of a GET or DELETE, or of a route that takes a file; otherwise the body. */
  input?: Input;
  takesFile?: true;
  status?: 200 | 201 | 204 | 303;
}

/** What a route is given, by the credential that it declares. app.ts has checked that credential. */
interface Contexts {
  none: Context;
  operator: Context;
  metrics: Context;
  workspace: CallerContext;
  account: Context & { account: Account };
}
export type RouteCredential = keyof Contexts;

export interface RouteFor<Needs extends RouteCredential> extends Described {
  credential: Needs;
  /** The route does nothing before it calls the workspace, which checks the credential. That saves a trip. */
  checkedByItsCall?: true;
  /** The schema of a JSON answer, or the media type of one that a standard describes. */
  produces?: z.ZodObject | string;
  serve(c: Contexts[Needs]): Promise<Response>;
}

/** A route, declared once for serving and for the OpenAPI document. */
export type Route = { [Needs in RouteCredential]: RouteFor<Needs> }[RouteCredential];

interface JsonRoute<
  Needs extends RouteCredential,
  Input extends z.ZodObject,
  Output extends z.ZodObject,
> extends Described<Input> {
  credential: Needs;
  output: Output;
  handle(c: Contexts[Needs], input: z.output<Input>): Promise<z.input<Output>>;
}

/** A route that checks its input, and answers in JSON. */
export function route<
  Needs extends RouteCredential,
  Input extends z.ZodObject,
  Output extends z.ZodObject,
>(typed: JsonRoute<Needs, Input, Output>): RouteFor<Needs> {
  const declared: JsonRoute<Needs, z.ZodObject, z.ZodObject> = typed;
  const { input, status } = declared;
  const read = hasBody(declared) ? readInput : readQuery;
  const serve = async (c: Contexts[Needs]) => {
    const result = await declared.handle(c, input ? await read(c, input) : {});
    return Response.json(result, { status, headers: { "cache-control": "no-store" } });
  };
  return { ...declared, produces: declared.output, serve };
}

export function hasBody({ method, takesFile }: Described): boolean {
  return !takesFile && (method === "POST" || method === "PATCH");
}

/** A path parameter that the route's own pattern guarantees. */
export function param(c: Context, name: string): string {
  return c.req.param(name) ?? "";
}

export async function readInput<Input extends z.ZodObject>(c: Context, input: Input) {
  return parse(input, (await readJson(c)) ?? {});
}

export function readQuery<Input extends z.ZodObject>(c: Context, input: Input): z.output<Input> {
  const schema = toJsonSchema(input, "input");
  const { [WORKSPACE_PARAMETER]: _, ...query } = c.req.query();
  // A switch may stand alone, as in `?dry_run`.
  for (const [name, value] of Object.entries(query))
    if (value === "" && schema.properties?.[name]?.type === "boolean") query[name] = "true";
  return parse(input, lenient(schema, query));
}

import type { z } from "zod";
import { parse } from "../../model/parse.ts";
import { lenient } from "../../tools/arguments.ts";
import { toJsonSchema } from "../../tools/json-schema.ts";
import { requireToken } from "../auth/operator.ts";
import { accessOf, identify } from "../auth/principal.ts";
import { readJson } from "../body.ts";
import type { Context } from "../context.ts";

interface Described<Input extends z.ZodObject = z.ZodObject> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  credential: "none" | "operator" | "metrics" | "workspace";
  /** The query of a GET or DELETE, or of a route that takes a file; otherwise the body. */
  input?: Input;
  takesFile?: true;
  status?: 200 | 201 | 204 | 303;
}

/** A route, declared once for serving and for the OpenAPI document. */
export interface Route extends Described {
  /** The schema of a JSON answer, or the media type of one that a standard describes. */
  produces?: z.ZodObject | string;
  serve(c: Context): Promise<Response>;
}

interface JsonRoute<Input extends z.ZodObject, Output extends z.ZodObject>
  extends Described<Input> {
  credential: "none" | "operator" | "workspace";
  output: Output;
  handle(c: Context, input: z.output<Input>): Promise<z.input<Output>>;
}

/** A route that checks its credential, then its input, and answers in JSON. */
export function route<Input extends z.ZodObject, Output extends z.ZodObject>(
  typed: JsonRoute<Input, Output>,
): Route {
  const declared: JsonRoute<z.ZodObject, z.ZodObject> = typed;
  const serve = async (c: Context) => {
    if (declared.credential === "operator") await requireToken(c, "ADMIN_TOKEN");
    if (declared.credential === "workspace") await accessOf(c.env, await identify(c));
    const read = hasBody(declared) ? readInput : readQuery;
    const result = await declared.handle(c, declared.input ? await read(c, declared.input) : {});
    return Response.json(result, {
      status: declared.status,
      headers: { "cache-control": "no-store" },
    });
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
  return parse(input, (await readJson(c.req.raw)) ?? {});
}

export function readQuery<Input extends z.ZodObject>(c: Context, input: Input): z.output<Input> {
  return parse(input, lenient(toJsonSchema(input, "input"), { ...c.req.query() }));
}

import type { z } from "zod";
import { parse } from "../../model/parse.ts";
import { lenient } from "../../tools/arguments.ts";
import { toJsonSchema } from "../../tools/json-schema.ts";
import { requireOperator } from "../auth/operator.ts";
import { readJson } from "../body.ts";
import type { Context } from "../context.ts";

/** A JSON route, declared once for serving and for its documentation. */
export interface Route<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
> {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  credential: "none" | "operator";
  /** The query of a GET or DELETE; otherwise the body. */
  input?: Input;
  output: Output;
  status?: 200 | 201;
  handle(c: Context, input: z.output<Input>): Promise<z.input<Output>>;
}

export function route<Input extends z.ZodObject, Output extends z.ZodObject>(
  declaration: Route<Input, Output>,
): Route {
  return declaration;
}

export function hasBody({ method }: Route): boolean {
  return method === "POST" || method === "PATCH";
}

/** A path parameter that the route's own pattern guarantees. */
export function param(c: Context, name: string): string {
  return c.req.param(name) ?? "";
}

export async function serveRoute(c: Context, declared: Route): Promise<Response> {
  if (declared.credential === "operator") await requireOperator(c);
  const result = await declared.handle(c, await readInput(c, declared));
  return Response.json(result, {
    status: declared.status,
    headers: { "cache-control": "no-store" },
  });
}

async function readInput(c: Context, declared: Route) {
  const { input } = declared;
  if (!input) return {};
  if (hasBody(declared)) return parse(input, (await readJson(c.req.raw)) ?? {});
  return parse(input, lenient(toJsonSchema(input, "input"), { ...c.req.query() }));
}

import { isObject, parse } from "../model/parse.ts";
import { lenient } from "./arguments.ts";
import { toJsonSchema } from "./json-schema.ts";
import type { Tool } from "./tool.ts";

/** Some clients refuse a longer schema. */
const SCHEMA_BYTES = 5000;

/** A model never reads an output schema, so a long one gives only its types. OpenAPI has all of it. */
function outputSchemaOf(output: Tool["output"]) {
  const schema = toJsonSchema(output, "output");
  if (JSON.stringify(schema).length < SCHEMA_BYTES) return schema;
  return toJsonSchema(output, "output", { onlyTypes: true });
}

function describe({ name, title, description, annotations, input, output, app }: Tool) {
  const inputSchema = toJsonSchema(input, "input");
  return {
    name,
    title,
    description,
    annotations,
    inputSchema,
    outputSchema: outputSchemaOf(output),
    // Earlier hosts know only the flat key.
    ...(app && { _meta: { ui: { resourceUri: app }, "ui/resourceUri": app } }),
  };
}

const described = new WeakMap<Tool, ReturnType<typeof describe>>();

/** A tool as clients are shown it. Built on first use, which keeps it out of the Worker's start-up. */
export function manifestOf(tool: Tool) {
  const manifest = described.get(tool) ?? describe(tool);
  described.set(tool, manifest);
  return manifest;
}

/** `idempotency_key` is in no schema, as agents that share a credential would invent the same ones. */
export function readArguments(tool: Tool, sent: unknown) {
  const read = lenient(manifestOf(tool).inputSchema, sent);
  if (!isObject(read)) return { args: parse(tool.input, read) };
  const { idempotency_key, ...args } = read;
  return { args: parse(tool.input, args), idempotency_key };
}

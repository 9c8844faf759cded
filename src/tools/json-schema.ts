import { z } from "zod";

/** The part of JSON Schema that every MCP client accepts. */
export type JsonSchema = {
  type?: string;
  description?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  /** Only a vendor's tool may have one. */
  anyOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
};

/**
 * Keeps only the portable keywords of what zod emits. That also leaves objects open, so that results
 * can gain fields; unknown arguments are refused by the server, with a better message than a client's.
 */
export function toJsonSchema(
  schema: z.ZodType,
  io: "input" | "output",
  { onlyTypes = false } = {},
) {
  // Zod's type also allows unions and references. A test holds every tool to the portable subset.
  const emitted = z.toJSONSchema(schema, { io }) as JsonSchema;
  return { ...portable(emitted, onlyTypes), type: "object" as const };
}

function portable(schema: JsonSchema, onlyTypes: boolean): JsonSchema {
  const { type, description, minimum, maximum, items, properties, required } = schema;
  // Zod gives every integer the bounds of a safe one, which tell a model nothing.
  const meaningful = (bound?: number) =>
    bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  const nested = (inner: JsonSchema) => portable(inner, onlyTypes);
  const entries = Object.entries(properties ?? {}).map(([name, inner]) => [name, nested(inner)]);
  return {
    type,
    ...(!onlyTypes && description && { description }),
    ...(!onlyTypes && schema.enum && { enum: schema.enum }),
    ...(meaningful(minimum) && { minimum }),
    ...(meaningful(maximum) && { maximum }),
    ...(schema.anyOf && { anyOf: schema.anyOf.map(nested) }),
    ...(items && { items: nested(items) }),
    ...(properties && { properties: Object.fromEntries(entries) }),
    ...(!onlyTypes && required?.length && { required }),
  };
}

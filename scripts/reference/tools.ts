import { TOOLS } from "../../src/tools/catalogue.ts";
import type { JsonSchema } from "../../src/tools/json-schema.ts";
import { manifestOf } from "../../src/tools/manifest.ts";
import type { Tool } from "../../src/tools/tool.ts";

function typeOf({ type, enum: options, items, minimum, maximum }: JsonSchema): string {
  if (options) return options.map((option) => `\`${option}\``).join(", ");
  if (items) return `list of ${typeOf(items)}`;
  if (minimum === undefined) return `${type}`;
  return maximum === undefined ? `${type}, from ${minimum}` : `${type}, ${minimum} to ${maximum}`;
}

function rows({ properties = {}, required = [] }: JsonSchema, prefix = ""): string[] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const label = required.includes(name) ? `**\`${prefix}${name}\`**` : `\`${prefix}${name}\``;
    const row = `| ${label} | ${typeOf(schema)} | ${schema.description ?? ""} |`;
    return [row, ...rows(schema.items ?? {}, `${prefix}${name}[].`)];
  });
}

function shapeOf({ properties, required = [], items }: JsonSchema): string {
  if (items) return `[${shapeOf(items)}]`;
  if (!properties) return "";
  const fields = Object.entries(properties).map(([name, schema]) => {
    const shape = shapeOf(schema);
    return `${name}${required.includes(name) ? "" : "?"}${shape && `: ${shape}`}`;
  });
  return `{${fields.join(", ")}}`;
}

function section(tool: Tool): string {
  const { name, description, inputSchema, outputSchema } = manifestOf(tool);
  return `## ${name}

${description}

| Argument | Type | |
| --- | --- | --- |
${rows(inputSchema).join("\n")}

Needs the \`${tool.scope}\` scope. Returns \`${shapeOf(outputSchema)}\`.
`;
}

export const toolsPage = `# Tool reference

Generated from \`src/tools/\` by \`npm run reference\`. Arguments in bold are required.
[Calling tools](calling.md) has the rules that all tools share.

${TOOLS.map(({ name }) => `[${name}](#${name})`).join(" · ")}

${TOOLS.map(section).join("\n")}`;

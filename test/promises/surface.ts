import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { SETTING_NAMES } from "../../src/model/config.ts";

// The public surface as a list of facts, each of which a program could rely on.

function* factsOf(schema, at, isInput) {
  yield `${at}: ${schema.type ?? "any"}`;
  for (const value of schema.enum ?? []) yield `${at} may be ${value}`;
  if (schema.items) yield* factsOf(schema.items, `${at}[]`, isInput);
  const required = schema.required ?? [];
  if (isInput && schema.properties) yield `${at} needs only [${required.toSorted()}]`;
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    yield* factsOf(field, `${at}.${name}`, isInput);
    if (!isInput && required.includes(name)) yield `${at}.${name} is always there`;
  }
}

function* contentFacts(content, at, isInput) {
  for (const [type, { schema }] of Object.entries(content ?? {})) {
    if (schema) yield* factsOf(schema, at, isInput);
    else yield `${at}: ${type}`;
  }
}

/** Routes, and through theirs, every tool's arguments and result. */
export function* routeFacts({ paths, webhooks, components }) {
  for (const [path, methods] of Object.entries({ ...paths, ...webhooks })) {
    for (const [method, { parameters = [], requestBody, responses }] of Object.entries(methods)) {
      const route = /^\/v1\/tools\/(.+)/.exec(path)?.[1] ?? `${method.toUpperCase()} ${path}`;
      yield route;
      for (const { name, in: place, schema, required } of parameters.filter(
        (one) => one.in !== "path",
      )) {
        yield* factsOf(schema, `${route} ${place} ${name}`, true);
        if (!required) yield `${route} ${place} ${name} is optional`;
      }
      yield* contentFacts(requestBody?.content, `${route} in`, path in paths);
      for (const [status, { content }] of Object.entries(responses))
        yield* contentFacts(content, `${route} ${status}`, false);
    }
  }
  yield* contentFacts(components.responses.Problem.content, "problem", false);
}

export async function mcpFacts(client) {
  const [{ tools }, { prompts }, { resourceTemplates }] = [
    await client.listTools(),
    await client.listPrompts(),
    await client.listResourceTemplates(),
  ];
  return [
    ...tools.map(({ name }) => `MCP tool ${name}`),
    ...prompts.flatMap((prompt) =>
      [{ name: "" }, ...(prompt.arguments ?? [])].map(({ name }) =>
        `MCP prompt ${prompt.name} ${name}`.trim(),
      ),
    ),
    ...resourceTemplates.map(({ uriTemplate }) => `MCP resource ${uriTemplate}`),
  ];
}

/** Every command and flag, from `--help`. */
export async function commandFacts(run, words = []) {
  const { out } = await run([...words, "--help"]);
  const listed = (heading, pattern) =>
    [...(out.split(`\n${heading}:\n`)[1]?.split("\n\n")[0] ?? "").matchAll(pattern)].map(
      ([, name]) => name,
    );
  const command = ["docket", ...words].join(" ");
  const facts = [
    command,
    ...listed("Options", /(?<=^ {2}(?:-\w, )?)(--?[\w-]+)/gm).map((flag) => `${command} ${flag}`),
  ];
  for (const name of listed("Commands", /^ {2}(?!help)([a-z-]+)/gm))
    facts.push(...(await commandFacts(run, [...words, name])));
  return facts;
}

export async function packageFacts() {
  const { exports, scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  const facts = Object.keys(scripts).flatMap((name) =>
    /^(pre|post)/.test(name) ? [] : `npm run ${name}`,
  );
  for (const [entry, { default: file, types }] of Object.entries(exports)) {
    if (!file) continue;
    const declared = [
      ...readFileSync(types, "utf8").matchAll(/export (?:type )?\{([^}]*)\}/g),
    ].flatMap(([, names]) => names.match(/\w+(?=\s*(,|$))/g));
    facts.push(...declared.map((name) => `${entry} exports ${name}`));
    // Only workerd can load the Worker's library.
    if (entry === "./worker") continue;
    for (const [name, value] of Object.entries(await import(resolve(file))))
      facts.push(
        ...Object.getOwnPropertyNames(value.prototype ?? {}).map(
          (method) => `${entry} exports ${name}#${method}`,
        ),
      );
  }

  return [...facts, ...SETTING_NAMES.map((name) => `setting ${name}`)];
}

// Random requests seldom hold a given argument and are valid too. A sweep goes through the arguments one by
// one: it finds a request with each that is accepted, and then sends that again with only this argument bent.

const TRIES = 25;
const BENDS = 2;

/** The path to each property of a JSON schema, at any depth, such as `["tasks", "title"]`. */
function argumentsOf(schema) {
  return Object.entries((schema.items ?? schema).properties ?? {}).flatMap(([name, inner]) => [
    [name],
    ...argumentsOf(inner).map((path) => [name, ...path]),
  ]);
}

/** A value that fits the schema, with its required properties and the one at `path`. */
function holding(schema, path, d, known, name = "") {
  if (schema.items?.properties) return [holding(schema.items, path, d, known, name)];
  if (!schema.properties) return d.fitting(schema, known, name);
  const [wanted, ...rest] = path;
  const entries = Object.entries(schema.properties)
    .filter(([key]) => key === wanted || schema.required?.includes(key))
    .map(([key, inner]) => [key, holding(inner, key === wanted ? rest : [], d, known, key)]);
  return Object.fromEntries(entries);
}

function bentAt(value, path, d) {
  if (path.length === 0) return d.bend(value);
  if (Array.isArray(value)) return value.map((item) => bentAt(item, path, d));
  const [key, ...rest] = path;
  return { ...value, [key]: bentAt(value[key], rest, d) };
}

/**
 * Sweeps one tool or route. Returns the last refusal of whatever was never accepted, by a name such as
 * `list_tasks sort`. `send(input, argument, bend)` adds what else the request needs, passes the whole
 * through `bend`, and returns the refusal if there is one.
 */
export async function sweep({ name, schema, send }, d, known) {
  const missed = new Map();
  for (const path of [[], ...argumentsOf(schema)]) {
    const argument = path.join(".");
    let input = {};
    let refusal = "Not sent yet";
    for (let tries = 0; refusal !== undefined && tries < TRIES; tries++) {
      input = holding(schema, path, d, known);
      refusal = await send(input, argument);
    }
    if (refusal !== undefined) missed.set(`${name} ${argument}`.trim(), refusal.slice(0, 400));
    for (let bends = 0; bends < BENDS; bends++)
      await send(input, argument, (whole) => bentAt(whole, path, d));
  }
  return missed;
}

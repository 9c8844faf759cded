import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { connect, travel, workspace } from "../support/workspace.ts";

const PORTABLE = [
  "type",
  "description",
  "enum",
  "minimum",
  "maximum",
  "items",
  "properties",
  "required",
];

function* subschemas(schema) {
  yield schema;
  if (schema.items) yield* subschemas(schema.items);
  for (const inner of Object.values(schema.properties ?? {})) yield* subschemas(inner);
}

async function served() {
  const w = await workspace();
  return { w, tools: (await w.client.listTools()).tools };
}

test("every schema is one that real clients accept", async () => {
  for (const { name, description, inputSchema, outputSchema } of (await served()).tools) {
    expect(description.length, name).toBeLessThan(1024);
    expect(inputSchema.properties, name).not.toHaveProperty("idempotency_key");
    for (const schema of [inputSchema, outputSchema]) {
      expect(JSON.stringify(schema).length, name).toBeLessThan(5000);
      for (const part of subschemas(schema)) {
        expect(PORTABLE, name).toEqual(expect.arrayContaining(Object.keys(part)));
        expect(["object", "array", "string", "integer", "boolean"], name).toContain(part.type);
        expect(part.type === "array", name).toBe("items" in part);
      }
    }
  }
});

async function tokensOfToolList({ client }) {
  const { tools } = await client.listTools();
  const seen = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
  }));
  return countTokens(JSON.stringify(seen));
}

test("the whole tool list fits in 4,200 tokens, and the worker's set in 2,000", async () => {
  const w = await workspace();
  const { key } = await w.newKey("builder", "write", { tools: ["worker"] });
  expect(await tokensOfToolList(w)).toBeLessThanOrEqual(4200);
  expect(await tokensOfToolList(await connect(key))).toBeLessThanOrEqual(2000);
});

test("the served tool list changes only on purpose", async () => {
  const { tools } = await served();
  expect(tools.map(({ outputSchema: _, ...tool }) => JSON.stringify(tool))).toMatchSnapshot();
});

test("a read-only tool changes nothing", async () => {
  const { w, tools } = await served();
  await w.call("create_task", { title: "Read me" });
  await w.call("write_document", { doc_id: "a.md", content: "Read me" });
  // A lone call stores its count at once. After three, the workspace leaves its usage to the alarm.
  travel(0);
  for (let calls = 0; calls < 3; calls++) await w.call("list_tasks");
  const before = await w.dump();
  const values = { task_id: "T-1", doc_id: "a.md", id: "T-1", query: "read" };

  const rows = await w.rowsOf(async () => {
    for (const { name, inputSchema } of tools.filter((tool) => tool.annotations.readOnlyHint)) {
      await w.call(
        name,
        Object.fromEntries((inputSchema.required ?? []).map((arg) => [arg, values[arg]])),
      );
    }
  });
  expect(rows.read).toBeGreaterThan(0);
  expect(rows.written).toBe(0);
  expect(await w.dump()).toBe(before);
});

test("an idempotent write changes nothing the second time", async () => {
  const { w, tools } = await served();
  await w.call("create_task", { title: "x" });
  await w.call("write_document", { doc_id: "a.md", content: "x" });
  const calls = {
    delete_task: { task_id: 1 },
    rename_document: { doc_id: "a.md", new_doc_id: "b.md" },
    delete_document: { doc_id: "b.md" },
  };
  for (const { name, annotations } of tools) {
    if (annotations.readOnlyHint || !annotations.idempotentHint) continue;
    await w.call(name, calls[name]);
    const once = await w.dump();
    await w.raw(name, calls[name]);
    expect(await w.dump(), name).toBe(once);
  }
});

import { DEFAULT_CONFIG, SETTING_NAMES, Settings } from "../../src/model/config.ts";
import { code, table } from "./markdown.ts";

const rows = SETTING_NAMES.map((name) => {
  const { description } = Settings.shape[name];
  if (!description) throw new Error(`Give ${name} a .describe("…") in src/model/config.ts.`);
  const byDefault = String(DEFAULT_CONFIG[name] ?? "");
  return [code(name), byDefault && code(byDefault), description];
});

export const settingsPage = `# Settings

Generated from \`src/model/config.ts\` by \`npm run reference\`.
[The operator's guide](operators.md#configure-it) says where settings go. A list has commas between its items.

${table(["Setting", "Default", "Means"], rows)}
`;

// Writes the reference pages in docs/ from the declarations in src/. With --check, fails if one is stale.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { commandsPage } from "./reference/commands.ts";
import { limitsPage } from "./reference/limits.ts";
import { routesPage } from "./reference/routes.ts";
import { settingsPage } from "./reference/settings.ts";
import { toolsPage } from "./reference/tools.ts";

const PAGES = {
  "docs/tools.md": toolsPage,
  "docs/routes.md": routesPage,
  "docs/settings.md": settingsPage,
  "docs/commands.md": commandsPage,
  "docs/limits.md": limitsPage,
};

for (const [file, page] of Object.entries(PAGES)) {
  if (!process.argv.includes("--check")) {
    writeFileSync(file, page);
  } else if (!existsSync(file) || readFileSync(file, "utf8") !== page) {
    console.error(`${file} is stale. Run: npm run reference`);
    process.exitCode = 1;
  }
}

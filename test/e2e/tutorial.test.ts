// Runs the commands of docs/tutorial.md, and compares what they print with what the page shows.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { expect, onTestFinished, test } from "vitest";
import { freePort, scratchFolder, until } from "../support/server.ts";

/** Each `sh` block, with the `text` block that shows its output, if it has one. */
function stepsOf(page) {
  const blocks = new MarkdownIt().parse(page, {}).filter(({ type }) => type === "fence");
  return blocks.flatMap(({ info, content }, index) => {
    const next = blocks[index + 1];
    const shown = next?.info === "text" ? next.content : undefined;
    return info === "sh" ? [{ commands: content, shown }] : [];
  });
}

const escaped = (text) => text.replace(/[^\w\s]/g, "\\$&");

/** An ellipsis stands for any text in its line or, on a line of its own, for any lines. */
function patternOf(shown) {
  const lines = shown.trimEnd().split("\n");
  const patterns = lines.map((line) =>
    line === "…" ? "(.*\\n)*" : `${line.split("…").map(escaped).join(".*")}\\n`,
  );
  return patterns.join("");
}

/** A shell in a process group of its own, with all that it has printed. */
function openTerminal() {
  const shell = spawn("bash", { detached: true, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => {
    process.kill(-shell.pid, "SIGKILL");
  });
  const terminal = {
    screen: "",
    async run(commands) {
      const from = terminal.screen.length;
      shell.stdin.write(`${commands}\necho "[finished]"\n`);
      await until(() => /\[finished]|Press Ctrl-C/.test(terminal.screen.slice(from)));
      return terminal.screen.slice(from).replace("[finished]\n", "");
    },
  };
  shell.stdout.setEncoding("utf8").on("data", (text) => {
    terminal.screen += text;
  });
  shell.stdin.write("exec 2>&1; export NO_COLOR=1\n");
  return terminal;
}

/** As the reader does, puts the latest key or token that was printed in place of `dk_…` or `C-…`. */
function paste(commands, screen) {
  return commands.replace(/(dk_|C-)…/g, (_, prefix) =>
    screen.match(new RegExp(`${prefix}[\\w.-]+`, "g")).at(-1),
  );
}

test("each command of the tutorial prints what the page shows", async () => {
  const port = await freePort();
  const page = readFileSync("docs/tutorial.md", "utf8").replaceAll(":8780", `:${port}`);
  const [start, ...steps] = stepsOf(page);
  expect(steps.length).toBeGreaterThan(10);

  // Only the port and the data folder differ from the reader's.
  const server = openTerminal();
  await server.run(`${start.commands.trim()} -- --port ${port} --persist-to ${scratchFolder()}`);
  expect(server.screen).toMatch(new RegExp(patternOf(start.shown)));

  const reader = openTerminal();
  for (const { commands, shown } of steps) {
    const printed = await reader.run(paste(commands, server.screen + reader.screen));
    if (shown) expect(printed, commands).toMatch(new RegExp(`^${patternOf(shown)}$`));
    else expect(printed, commands).toBe("");
  }
});

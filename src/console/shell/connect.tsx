import { useState } from "preact/hooks";
import { CLIENTS } from "../../client/connect.ts";
import { serverUrl, site } from "../data/site.ts";
import { Copyable } from "../ui/copy.tsx";

const url = serverUrl;
const signingIn = (client: keyof typeof CLIENTS) =>
  CLIENTS[client]({ url, name: site.slug, command: [] });

const SETTINGS = [
  { name: "Claude Code", ...signingIn("claude-code") },
  { name: "Claude", ...signingIn("claude-desktop") },
  {
    name: "ChatGPT",
    where: "In developer mode, add this as a connector with OAuth",
    text: `${url}/mcp`,
  },
  { name: "Cursor", ...signingIn("cursor") },
  { name: "VS Code", ...signingIn("vscode") },
  { name: "Codex", ...signingIn("codex") },
  { name: "Gemini CLI", ...signingIn("gemini") },
];

export function Connect({ title }: { title: string }) {
  const [chosen, choose] = useState(SETTINGS[0]);
  return (
    <div class="scroll">
      <section class="page stack roomy connect">
        <div>
          <h2>{title}</h2>
          <p class="faint">
            Any MCP client can work here. It will ask you to sign in, with a key or an invitation.
          </p>
        </div>
        <div class="filters">
          {SETTINGS.map((setting) => (
            <button
              type="button"
              class={setting === chosen ? "set" : ""}
              aria-pressed={setting === chosen}
              onClick={() => choose(setting)}
            >
              {setting.name}
            </button>
          ))}
        </div>
        {chosen && (
          <div class="stack">
            <p>{chosen.where}:</p>
            <Copyable text={chosen.text} name="the setting" />
          </div>
        )}
        <p class="faint">
          An agent that runs unattended sends a key instead, as{" "}
          <code>Authorization: Bearer dk_…</code>. Claude and ChatGPT on the web need a public HTTPS
          address.
        </p>
      </section>
    </div>
  );
}

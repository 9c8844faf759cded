import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { CLIENTS } from "../../client/connect.ts";
import { WORKER_SET } from "../../model/web.ts";
import { submitted, useAction } from "../data/action.ts";
import { create, docket, signInState } from "../data/session.ts";
import { serverUrl, site } from "../data/site.ts";
import { WorkerOption } from "../settings/worker-option.tsx";
import { Copyable } from "../ui/copy.tsx";
import { Problem } from "../ui/states.tsx";

/** The key that was just made. It outlasts the empty board, which the first task replaces. */
const agentKey = signal<{ name: string; key: string } | undefined>(undefined);

/** Each client's name, and its setting: with a key, or else by signing in. */
function settingsFor(key: string | undefined) {
  const target = { url: serverUrl, key, name: site.slug, command: [] };
  // The chat apps sign in, and take no key.
  const chatApps = [CLIENTS["claude-desktop"], CLIENTS.chatgpt];
  return Object.values(CLIENTS)
    .filter((client) => !key || !chatApps.includes(client))
    .map(({ title, instructions }) => ({ name: title, ...instructions(target) }));
}

export function Connect({ title }: { title: string }) {
  return (
    <div class="scroll">
      <section class="page stack roomy connect">
        <div>
          <h2>{title}</h2>
          <p class="faint">
            Any MCP client can work here. It opens a page on which you allow it, and then acts as
            you. Claude and ChatGPT on the web need a public HTTPS address.
          </p>
        </div>
        <Settings />
        <AgentKey />
      </section>
    </div>
  );
}

function Settings({ secret }: { secret?: string }) {
  const settings = settingsFor(secret);
  const [name, choose] = useState(settings[0]?.name);
  const chosen = settings.find((setting) => setting.name === name);
  return (
    <>
      <div class="filters">
        {settings.map((setting) => (
          <button
            type="button"
            class={setting === chosen ? "set" : ""}
            aria-pressed={setting === chosen}
            onClick={() => choose(setting.name)}
          >
            {setting.name}
          </button>
        ))}
      </div>
      {chosen && (
        <div class="stack">
          <p>{chosen.where}:</p>
          <Copyable text={chosen.text} name={secret ? "the setting with the key" : "the setting"} />
        </div>
      )}
    </>
  );
}

function AgentKey() {
  const { makes_keys, scope } = signInState.value?.session ?? {};
  const { run, busy, error } = useAction();
  const made = agentKey.value;
  const make = submitted((field, form) =>
    run(async () => {
      const wanted = {
        name: field("name"),
        scope: scope === "read" ? "read" : "write",
        tools: field("worker") ? [WORKER_SET] : undefined,
      };
      agentKey.value = await create(docket, "/v1/keys", wanted);
      form.reset();
    }),
  );
  return (
    <section class="stack" aria-label="A key for each agent">
      <div>
        <h2>A key for each agent</h2>
        <p class="faint">
          An agent that runs unattended sends a key instead, as{" "}
          <code>Authorization: Bearer dk_…</code>. With its own, its work can be told apart, undone
          and cut off.
          {!makes_keys && " Ask an admin for one."}
        </p>
      </div>
      {makes_keys && (
        <form class="inline" onSubmit={make}>
          <input
            name="name"
            aria-label="The agent's name"
            placeholder="The agent's name"
            required
          />
          <WorkerOption defaultChecked />
          <button type="submit" disabled={busy}>
            Create key
          </button>
        </form>
      )}
      <Problem error={error} />
      {made && (
        <div class="notice stack" role="status">
          <b>This setting holds the key for {made.name}. Copy it now, as it is not shown again.</b>
          <Settings secret={made.key} />
          <button
            type="button"
            class="end"
            onClick={() => {
              agentKey.value = undefined;
            }}
          >
            Done
          </button>
        </div>
      )}
    </section>
  );
}

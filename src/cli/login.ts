import { isCancel, password, text } from "@clack/prompts";
import { DocketClient } from "../client/client.ts";
import { DocketError } from "../client/errors.ts";
import { readText } from "./command.ts";
import { baseUrlOf, LOGIN_FILE, requireKey, saveLogin } from "./settings.ts";
import { print } from "./terminal.ts";

async function answer(prompt: Promise<string | symbol>): Promise<string> {
  const value = await prompt;
  if (isCancel(value) || typeof value !== "string")
    throw new DocketError("invalid_argument", "Cancelled. Nothing was stored.");
  return value;
}

/** The key never comes from an argument, which other users and the shell's history could see. */
export async function login(given: string | undefined): Promise<void> {
  const interactive = process.stdin.isTTY;
  const local = "http://localhost:8780";
  const asked =
    given ||
    (interactive
      ? await answer(text({ message: "Server URL", placeholder: local, defaultValue: local }))
      : undefined);
  if (!asked)
    throw new DocketError("invalid_argument", `Name the server, as in "docket login ${local}".`);
  const url = baseUrlOf(asked);
  const typed =
    process.env.DOCKET_KEY ||
    (interactive ? await answer(password({ message: "Key" })) : await readText("-"));
  const key = requireKey({ key: typed.trim() });

  await new DocketClient({ url, key }).request("GET", "/v1/tools");
  saveLogin({ url, key });
  print(`Logged in to ${url}. The key is kept in ${LOGIN_FILE}.`);
}

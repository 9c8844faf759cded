import { isCancel, password, text } from "@clack/prompts";
import { DocketClient } from "../client/client.ts";
import { DocketError } from "../client/errors.ts";
import { sleep } from "../client/retry.ts";
import { keyFromBrowser } from "./browser-login.ts";
import { messageOf } from "./failure.ts";
import { readText } from "./input-files.ts";
import { baseUrlOf, LOGIN_FILE, requireKey, saveLogin } from "./settings.ts";
import { print, warn } from "./terminal.ts";

const LOCAL = "http://localhost:8780";

/** A key that is piped in comes at once. The browser is opened only if none has by then. */
const PIPE_WAIT_MS = 1000;

async function answer(prompt: Promise<string | symbol>): Promise<string> {
  const value = await prompt;
  if (isCancel(value) || typeof value !== "string")
    throw new DocketError("invalid_argument", "Cancelled. Nothing was stored.");
  return value;
}

async function askForServer(): Promise<string> {
  if (!process.stdin.isTTY)
    throw new DocketError("invalid_argument", `Name the server, as in "docket login ${LOCAL}".`);
  return answer(text({ message: "Server URL", placeholder: LOCAL, defaultValue: LOCAL }));
}

/** Takes whichever comes first: a key that is typed or piped, or the one that the browser allows. */
async function obtainKey(url: string): Promise<string> {
  const done = new AbortController();
  const { signal } = done;
  const piped = process.stdin.isTTY ? undefined : readText("-");
  try {
    const early = piped && (await Promise.race([piped, sleep(PIPE_WAIT_MS, signal)]));
    if (early) return early;
    const browser = await keyFromBrowser(url, signal).catch((error) => {
      // A server on plain HTTP has no OAuth, and still takes a key.
      if (piped) throw error;
      warn(messageOf(error));
    });
    const typed =
      piped ?? answer(password({ message: browser ? "Or paste a key" : "Key", signal }));
    return await (browser
      ? Promise.race([browser.key, typed.then((key) => key || browser.key)])
      : typed);
  } finally {
    done.abort();
    if (piped) process.stdin.destroy();
  }
}

/** The key never comes from an argument, which other users and the shell's history could see. */
export async function login(given: string | undefined): Promise<void> {
  const url = baseUrlOf(given || (await askForServer()));
  const typed = process.env.DOCKET_KEY || (await obtainKey(url));
  const key = requireKey({ key: typed.trim() });

  await new DocketClient({ url, key }).request("GET", "/v1/tools");
  saveLogin({ url, key });
  print(`Logged in to ${url}. The key is kept in ${LOGIN_FILE}.`);
}

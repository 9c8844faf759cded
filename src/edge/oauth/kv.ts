import { SECOND } from "../../model/limits.ts";
import { byteLength } from "../../model/text.ts";
import type { Context } from "../context.ts";
import { explainPlatformFault } from "../platform-faults.ts";

const KEY_BYTES = 512;
const WRITE_ATTEMPTS = 4;

/**
 * KV as the OAuth library is given it. With `keepsRecords`, what the library would use up stays until it
 * expires.
 */
export function oauthStore(c: Context, keepsRecords: boolean): KVNamespace {
  const kv = c.env.OAUTH_KV;
  const explain = (error: unknown) => explainPlatformFault(c, error);
  const replaced = {
    // The library builds keys from what a caller sends, and KV throws at one too long to exist.
    get: async (key: string, options?: KVNamespaceGetOptions<undefined>) =>
      byteLength(key) > KEY_BYTES ? null : kv.get(key, options).catch(explain),
    list: (options?: KVNamespaceListOptions) => kv.list(options).catch(explain),
    put: (key: string, value: string, options?: KVNamespacePutOptions) =>
      writeInTurn(() => kv.put(key, value, options)).catch(explain),
    delete: async (key: string) =>
      keepsRecords ? undefined : writeInTurn(() => kv.delete(key)).catch(explain),
  };
  return new Proxy(kv, {
    get: (store, name) => Reflect.get(replaced, name) ?? Reflect.get(store, name).bind(store),
  });
}

/**
 * KV takes one write a second to a key, and refuses the next with 429. The library writes a grant's key at
 * consent, at the code exchange, at each refresh and at revocation, and an app can do those much faster.
 * The library itself would tell the app to come back in 30 seconds, which few apps do.
 */
async function writeInTurn(write: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      const isTooSoon = error instanceof Error && /429 Too Many Requests/i.test(error.message);
      if (!isTooSoon || attempt === WRITE_ATTEMPTS) throw error;
    }
    // The random part keeps two requests that were refused together from coming back together.
    await scheduler.wait(SECOND * (1 + Math.random() / 4));
  }
}

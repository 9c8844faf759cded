import { z } from "zod";
import { Refusal } from "../../model/failure.ts";
import { describeError, log } from "../../model/log.ts";
import { VERSION } from "../../model/version.ts";
import { askDirectory } from "../rpc.ts";
import { route } from "./route.ts";

export const health = route({
  method: "GET",
  path: "/health",
  summary: "Check that the server and its storage answer",
  credential: "none",
  output: z.object({ status: z.literal("ok"), version: z.string() }),
  async handle(c) {
    await askDirectory(c.env, (directory) => directory.list("", 1)).catch((error) => {
      log(c.env, "error", "unhealthy", { ...c.get("trace"), ...describeError(error) });
      throw new Refusal("unavailable", "Storage does not answer.", { retry_after_seconds: 5 });
    });
    return { status: "ok" as const, version: VERSION };
  },
});

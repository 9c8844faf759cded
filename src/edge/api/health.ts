import { z } from "zod";
import { Refusal } from "../../model/failure.ts";
import { VERSION } from "../../model/version.ts";
import { route } from "../route.ts";
import { callDirectory } from "../rpc.ts";

export const health = route({
  method: "GET",
  path: "/health",
  summary: "Check that the server and its storage answer",
  credential: "none",
  output: z.object({ status: z.literal("ok"), version: z.string() }),
  async handle(c) {
    await callDirectory(c, (directory) => directory.list("", 1)).catch((cause) => {
      throw new Refusal("unavailable", "Storage does not answer.", {
        retry_after_seconds: 5,
        cause,
      });
    });
    return { status: "ok" as const, version: VERSION };
  },
});

import { z } from "zod";
import { Inbox } from "../../model/inbox.ts";
import { param, route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";

export const inboxRoutes = [
  route({
    method: "GET",
    path: "/v1/inbox",
    summary:
      "Show the questions, reviews, mentions, and stalled or outdated work that wait for the caller or for anyone",
    credential: "workspace",
    output: Inbox,
    handle: (c) => callWorkspace(c, c.caller.workspace, (stub) => stub.inbox(c.caller.credential)),
  }),
  route({
    method: "DELETE",
    path: "/v1/inbox/mentions/:note_id",
    summary: "Take a mention out of the caller's inbox",
    credential: "workspace",
    output: z.object({}),
    handle: (c) =>
      callWorkspace(c, c.caller.workspace, (stub) =>
        stub.dismissMention(c.caller.credential, Number(param(c, "note_id")) || 0),
      ),
  }),
];

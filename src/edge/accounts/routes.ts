import { z } from "zod";
import { SIGN_IN_FRAGMENT } from "../../model/web.ts";
import { newSecret } from "../auth/key.ts";
import { baseUrl } from "../context.ts";
import { param, type Route, route } from "../route.ts";
import { callAccount } from "../rpc.ts";
import { auditAccount, signOutDevice } from "./account.ts";

export const accountRoutes: Route[] = [
  route({
    method: "POST",
    path: "/v1/account/device-links",
    summary: "A link that signs one more browser in to this account, within ten minutes",
    credential: "account",
    status: 201,
    output: z.object({ url: z.string() }),
    async handle(c) {
      const { account } = c;
      const link = await newSecret("link", account.id);
      await callAccount(c, account.id, (stub) =>
        stub.createDeviceLink(account.secretHash, link.secretHash),
      );
      await auditAccount(c, account, "account.device_link_created");
      return { url: `${baseUrl(c)}/${SIGN_IN_FRAGMENT}${link.secret}` };
    },
  }),
  route({
    method: "DELETE",
    path: "/v1/account/devices/:device_id",
    summary: "Sign a browser out of this account and all its workspaces",
    credential: "account",
    output: z.object({}),
    async handle(c) {
      await signOutDevice(c, c.account, param(c, "device_id"));
      return {};
    },
  }),
];

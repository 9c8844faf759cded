// The board in a frame on a vendor's page, which passes it short-lived tokens by message.

import { QueryClientProvider } from "@tanstack/preact-query";
import { render } from "preact";
import { keepDraftsInMemory } from "../data/drafts.ts";
import { queryClient } from "../data/query.ts";
import { applyAccent } from "../data/site.ts";
import { keepFocus } from "../ui/focus.ts";
import { Gate } from "./gate.tsx";
import { isFramed, onParentMessage } from "./parent.ts";
import { receiveToken, startSignIn } from "./token.ts";
import { applyView, changeView } from "./view.ts";

applyAccent();
applyView();
keepFocus();
keepDraftsInMemory();
if (isFramed) {
  onParentMessage((message) => {
    if (message.type === "docket:token") receiveToken(message);
    if (message.type === "docket:view") changeView(message);
  });
  startSignIn();
}
render(
  <QueryClientProvider client={queryClient}>
    <Gate />
  </QueryClientProvider>,
  document.getElementById("root") ?? document.body,
);

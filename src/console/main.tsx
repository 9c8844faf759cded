import { QueryClientProvider } from "@tanstack/preact-query";
import { render } from "preact";
import { queryClient } from "./data/query.ts";
import { applyAccent } from "./data/site.ts";
import { Gate } from "./shell/gate.tsx";
import { keepFocus } from "./ui/focus.ts";
import { applyIcon } from "./ui/logo.tsx";

applyAccent();
applyIcon();
keepFocus();
render(
  <QueryClientProvider client={queryClient}>
    <Gate />
  </QueryClientProvider>,
  document.getElementById("root") ?? document.body,
);

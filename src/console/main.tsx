import { render } from "preact";
import { applyAccent } from "./data/site.ts";
import { Gate } from "./shell/gate.tsx";
import { keepFocus } from "./ui/focus.ts";
import { applyIcon } from "./ui/logo.tsx";

applyAccent();
applyIcon();
keepFocus();
render(<Gate />, document.getElementById("root") ?? document.body);

import { render } from "preact";
import { Gate } from "./shell/gate.tsx";
import { keepFocus } from "./ui/focus.ts";

keepFocus();
render(<Gate />, document.getElementById("root") ?? document.body);

import { render } from "preact";
import { Gate } from "./shell/gate.tsx";

render(<Gate />, document.getElementById("root") ?? document.body);

import { execFileSync } from "node:child_process";

/** Builds the package once for all end-to-end tests. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.ts"], { stdio: "inherit" });
}

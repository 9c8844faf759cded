import { bundle } from "../../scripts/bundle.ts";

/** Bundles the Worker once for all end-to-end tests. */
export default async function build() {
  await bundle("src/index.ts", "dist/worker");
}

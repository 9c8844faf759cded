/** wrangler leaves this path as it is, so it works only from this folder, which is its `base_dir`. */
export const loadParsers = () => import("./parsers.js");

// The Worker loads these two modules on first use, which keeps them out of its start-up. The build
// writes both. wrangler leaves their paths as they are, so this folder must be its `base_dir`.

export const loadParsers = () => import("./parsers.js");

export const loadConsoleFiles = () => import("./console-files.js");

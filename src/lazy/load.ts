// The Worker loads these modules on first use, which keeps them out of its start-up. The build
// writes them. wrangler leaves their paths as they are, so this folder must be its `base_dir`.

export const loadParsers = () => import("./parsers.js");

export const loadSignInLibraries = () => import("./sign-in-libraries.js");

export const loadConsoleFiles = () => import("./console-files.js");

// What the console and the server must agree on. It imports nothing, to stay out of the page's weight.

export const CSRF_HEADER = "x-docket-csrf";

/** A link that signs in. The secret is in the fragment, which a browser sends to nobody. */
export const SIGN_IN_FRAGMENT = "#sign-in=";

export const BOARD_APP = { uri: "ui://docket/board", mimeType: "text/html;profile=mcp-app" };

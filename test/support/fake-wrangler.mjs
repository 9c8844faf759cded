// Stands in for the wrangler commands that need Cloudflare. It keeps its state in DEPLOY_FOLDER.
import fs from "node:fs";

const { DEPLOY_FOLDER, FAKE_URL, FAKE_SIGNED_OUT, WRANGLER_OUTPUT_FILE_PATH } = process.env;
const words = process.argv.slice(2).join(" ");
const secret = `${DEPLOY_FOLDER}/fake-secret`;
fs.appendFileSync(`${DEPLOY_FOLDER}/fake-calls`, `${words}\n`);

if (words.startsWith("whoami")) process.exit(FAKE_SIGNED_OUT ? 1 : 0);
if (words.startsWith("deploy"))
  fs.writeFileSync(
    WRANGLER_OUTPUT_FILE_PATH,
    `${JSON.stringify({ type: "deploy", targets: [FAKE_URL] })}\n`,
  );
if (words.startsWith("secret list"))
  console.log(JSON.stringify(fs.existsSync(secret) ? [{ name: "ADMIN_TOKEN" }] : []));
if (words.startsWith("secret put")) fs.writeFileSync(secret, fs.readFileSync(0));

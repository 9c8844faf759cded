import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { experimental_readRawConfig } from "wrangler";
import { flag, type Target, tryWrangler, wrangler } from "./wrangler.ts";

// Cloudflare's error codes, as wrangler prints them.
const R2_NOT_ENABLED = "[code: 10042]";
const NO_SUCH_WORKER = "[code: 10007]";

/** The target's configuration, and the part of it that holds its bindings. An environment inherits none. */
function readConfig({ config, env }: Target) {
  const { rawConfig, configPath = "wrangler.toml" } = experimental_readRawConfig({ config });
  const bindings = (env && rawConfig.env?.[env]) || rawConfig;
  return { rawConfig, configPath, bindings };
}

/** The bucket that wrangler is to create. One that the operator has named is theirs to provide. */
function isAutomaticBucket(bucket: { binding: string; bucket_name?: string }): boolean {
  return bucket.binding === "BACKUPS" && !bucket.bucket_name;
}

/**
 * Says why the Worker must go without its bucket, if it must. A Worker that has one never loses it. This is settled
 * before the deploy: one that failed for want of R2 would leave a KV namespace behind, which the next would refuse to create again.
 */
export function whyNoBackups(target: Target): string | undefined {
  if (!readConfig(target).bindings.r2_buckets?.some(isAutomaticBucket)) return undefined;
  console.log("Checking that the account has R2, for backups.");
  // With the terminal, wrangler can ask which account is meant.
  const listing = tryWrangler(target, ["r2", "bucket", "list"], {
    stdio: ["inherit", "inherit", "pipe"],
  });
  // A Worker that has the binding keeps it, with no call to R2.
  if (listing.ok || hasBucket(target)) return undefined;
  if (listing.err.includes(R2_NOT_ENABLED))
    return "R2 is not enabled on this account, so Docket makes no backups. Enable R2 in the Cloudflare dashboard, and run this again.";
  return `R2 could not be reached, so Docket makes no backups. Run this again, with a token that may edit R2.\n${listing.err}`;
}

function hasBucket(target: Target): boolean {
  const asJson = ["--json", ...flag("name", target.name)];
  const status = tryWrangler(target, ["deployments", "status", ...asJson]);
  if (status.err.includes(NO_SUCH_WORKER)) return false;
  if (!status.ok)
    throw new Error(
      `Nothing was deployed, because neither R2 nor the Worker's bindings could be checked.\n${status.err}`,
    );
  const versions: { version_id: string }[] = JSON.parse(status.out).versions;
  return versions.some(({ version_id }) => {
    const version = JSON.parse(wrangler(target, ["versions", "view", version_id, ...asJson]));
    const bindings: { name: string }[] = version.resources.bindings;
    return bindings.some(({ name }) => name === "BACKUPS");
  });
}

/** Does some work with a copy of the configuration that lacks the bucket. */
export function withoutBucket<Value>(target: Target, work: (target: Target) => Value): Value {
  const { rawConfig, configPath, bindings } = readConfig(target);
  bindings.r2_buckets = bindings.r2_buckets?.filter((bucket) => !isAutomaticBucket(bucket));
  // The paths in a configuration are relative to it, so the copy lies beside the original.
  const config = path.join(path.dirname(configPath), `wrangler.without-r2.${process.pid}.json`);
  writeFileSync(config, JSON.stringify(rawConfig));
  try {
    return work({ ...target, config });
  } finally {
    rmSync(config, { force: true });
  }
}

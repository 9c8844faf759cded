import { exportJWK, generateKeyPair, SignJWT } from "jose";

/** A vendor's signing key, the settings that make a server trust it, and a way to mint tokens. */
export async function vendor(kid = crypto.randomUUID()) {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const jwk = { ...(await exportJWK(publicKey)), kid };
  const vars = {
    JWT_ISSUER: "https://vendor.example",
    JWT_AUDIENCE: "docket",
    JWT_JWKS: JSON.stringify({ keys: [jwk] }),
    VENDOR_LOGIN_URL: "https://vendor.example/login",
  };
  const mint = (workspace, claims) => {
    const iat = Math.floor(Date.now() / 1000);
    const usual = {
      iss: vars.JWT_ISSUER,
      aud: "docket",
      sub: "ana",
      scope: "write",
      iat,
      exp: iat + 600,
    };
    const payload = { ...usual, workspace, jti: crypto.randomUUID(), ...claims };
    return new SignJWT(payload).setProtectedHeader({ alg: "ES256", kid }).sign(privateKey);
  };
  return { jwk, vars, mint };
}

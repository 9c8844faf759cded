const text = (value) => new TextEncoder().encode(value);
const join = (...parts) => Uint8Array.from(parts.flatMap((part) => [...part]));
const base64url = (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true });
const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
const cborText = (value) => join([0x60 + value.length], text(value));

const PRESENT_AND_VERIFIED = 0x05;
const HAS_KEY = 0x40;
const NO_COUNTER = [0, 0, 0, 0];

/** One Ed25519 passkey, which answers as a browser's WebAuthn does. */
export async function authenticator(ownOrigin) {
  const { publicKey, privateKey } = await crypto.subtle.generateKey("Ed25519", true, [
    "sign",
    "verify",
  ]);
  const id = crypto.getRandomValues(new Uint8Array(16));
  const site = await sha256(text(new URL(ownOrigin).hostname));
  const answer = (response) => ({
    id: base64url(id),
    rawId: base64url(id),
    type: "public-key",
    clientExtensionResults: {},
    response,
  });
  let userHandle = "";
  return {
    async create({ challenge, user }) {
      userHandle = user.id;
      const point = new Uint8Array(await crypto.subtle.exportKey("raw", publicKey));
      // A COSE map: an octet key pair, for EdDSA, on Ed25519, with this point.
      const key = join([0xa4, 1, 1, 3, 0x27, 0x20, 6, 0x21, 0x58, 32], point);
      const data = join(
        site,
        [PRESENT_AND_VERIFIED | HAS_KEY],
        NO_COUNTER,
        new Uint8Array(16),
        [0, id.length],
        id,
        key,
      );
      const attestation = join(
        [0xa3],
        cborText("fmt"),
        cborText("none"),
        cborText("attStmt"),
        [0xa0],
        cborText("authData"),
        [0x58, data.length],
        data,
      );
      const client = text(
        JSON.stringify({ type: "webauthn.create", challenge, origin: ownOrigin }),
      );
      return answer({
        clientDataJSON: base64url(client),
        attestationObject: base64url(attestation),
      });
    },
    async get({ challenge }, origin = ownOrigin) {
      const data = join(site, [PRESENT_AND_VERIFIED], NO_COUNTER);
      const client = text(JSON.stringify({ type: "webauthn.get", challenge, origin }));
      const signature = new Uint8Array(
        await crypto.subtle.sign("Ed25519", privateKey, join(data, await sha256(client))),
      );
      return answer({
        clientDataJSON: base64url(client),
        authenticatorData: base64url(data),
        signature: base64url(signature),
        userHandle,
      });
    },
  };
}

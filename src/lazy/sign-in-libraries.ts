// The libraries for passkeys and sign-in providers, which no tool call needs. Import this lazily.

export {
  generateAuthenticationOptions,
  generateRegistrationOptions,
  verifyAuthenticationResponse,
  verifyRegistrationResponse,
} from "@simplewebauthn/server";
export * as oauth from "oauth4webapi";

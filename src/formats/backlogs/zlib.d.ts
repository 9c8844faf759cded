// The part of the runtime's node:zlib that we use. Node's own types would bring all of its globals into the Worker's code.

declare module "node:zlib" {
  export function zstdCompressSync(bytes: Uint8Array): Uint8Array;
  export function zstdDecompressSync(bytes: Uint8Array): Uint8Array;
}

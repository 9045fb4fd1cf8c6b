/** The key exchange and the cipher of docs/protocol.md. */
import { chacha20poly1305 } from "@noble/ciphers/chacha";
import { x25519 } from "@noble/curves/ed25519";
import { blake2b } from "@noble/hashes/blake2";
import { concatBytes } from "@noble/hashes/utils";
import { Writer } from "../wire/bytes.js";

export const KEY_SIZE = 32;
export const TAG_SIZE = 16;

export interface SessionKeys {
  readonly receiving: Uint8Array;
  readonly sending: Uint8Array;
}

export class KeyPair {
  readonly publicKey: Uint8Array;

  constructor(private readonly secret: Uint8Array) {
    this.publicKey = x25519.getPublicKey(secret);
  }

  private exchange(server: Uint8Array): SessionKeys {
    const shared = x25519.getSharedSecret(this.secret, server);
    const both = blake2b(concatBytes(shared, this.publicKey, server));
    return { receiving: both.subarray(0, KEY_SIZE), sending: both.subarray(KEY_SIZE) };
  }

  /** Undefined if either of the server's keys is degenerate. */
  derive(lastingKey: Uint8Array, ephemeralKey: Uint8Array): SessionKeys | undefined {
    try {
      const [lasting, ephemeral] = [this.exchange(lastingKey), this.exchange(ephemeralKey)];
      const mixed = (way: keyof SessionKeys): Uint8Array =>
        blake2b(ephemeral[way], { key: lasting[way], dkLen: KEY_SIZE });
      return { receiving: mixed("receiving"), sending: mixed("sending") };
    } catch {
      return undefined;
    }
  }
}

function nonceOf(sequence: number): Uint8Array {
  return new Writer().fixed(sequence, 12).finish();
}

export function seal(
  key: Uint8Array,
  sequence: number,
  header: Uint8Array,
  plaintext: Uint8Array,
): Uint8Array {
  return concatBytes(header, chacha20poly1305(key, nonceOf(sequence), header).encrypt(plaintext));
}

/** Undefined if it is forged. */
export function unseal(
  key: Uint8Array,
  sequence: number,
  datagram: Uint8Array,
  headerSize: number,
): Uint8Array | undefined {
  const cipher = chacha20poly1305(key, nonceOf(sequence), datagram.subarray(0, headerSize));
  try {
    return cipher.decrypt(datagram.subarray(headerSize));
  } catch {
    return undefined;
  }
}

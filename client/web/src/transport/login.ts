/** The session's first parcel. */
import { hexToBytes } from "@noble/hashes/utils";
import { LoginSchema } from "../generated/world_pb.js";
import type { Definitions } from "../schema/definitions.js";
import { NO_BYTES, utf8 } from "../wire/bytes.js";
import { MAX_REQUESTS_SIZE, pack } from "../wire/protocol.js";

const MAX_NAME_SIZE = 64;
const MAX_PASSWORD_SIZE = 1 << 10;
const MAX_TOKEN_SIZE = 8 << 10;
const MAX_DATA_SIZE = 16 << 10;

/** With neither a password nor a token, the login is a guest's. */
export interface Credentials {
  /** A token names its player, so it needs none. */
  name?: string;
  password?: string;
  /** With a password: make the account if there is none. */
  registers?: boolean;
  token?: string;
  /** For the server's `onLogin`. */
  data?: Uint8Array;
}

function sized(text: string | undefined, what: string, most: number): Uint8Array {
  const bytes = utf8(text ?? "");
  if (text !== undefined && (!bytes.length || bytes.length > most)) {
    throw new RangeError(`a ${what} must be 1 to ${most} bytes`);
  }
  return bytes;
}

export interface Logins {
  readonly first: Uint8Array;
  /** With no name or credentials, for resuming. */
  readonly bare: Uint8Array;
}

export function packLogins(definitions: Definitions, credentials: Credentials): Logins {
  const { name, password, token, registers, data = NO_BYTES } = credentials;
  if (password !== undefined && token !== undefined) {
    throw new TypeError("a login takes a password or a token, not both");
  }
  if (name === undefined ? token === undefined : /\p{Cc}/u.test(name)) {
    throw new TypeError("a login needs a printable name, or a token");
  }
  if (data.length > MAX_DATA_SIZE) {
    throw new RangeError(
      `the login data is ${data.length} bytes, and the limit is ${MAX_DATA_SIZE}`,
    );
  }
  const types = definitions.types.map((type) => ({
    name: utf8(type.name),
    digest: hexToBytes(type.digest),
    isReplicated: type.isReplicated,
  }));
  const login = pack(LoginSchema, {
    name: sized(name, "name", MAX_NAME_SIZE),
    password: sized(password, "password", MAX_PASSWORD_SIZE),
    token: sized(token, "token", MAX_TOKEN_SIZE),
    registers,
    data,
    types,
    isModern: true,
  });
  if (login.length > MAX_REQUESTS_SIZE) {
    throw new RangeError(
      `the login is ${login.length} bytes, and the limit is ${MAX_REQUESTS_SIZE}`,
    );
  }
  return { first: login, bare: pack(LoginSchema, { data, types, isModern: true }) };
}

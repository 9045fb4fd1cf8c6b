/** What `cellwright generate ts` writes, and the form in which the client uses it. */
import { hexToBytes } from "@noble/hashes/utils";
import { Reader } from "../wire/bytes.js";
import type { DataKind, DataType } from "./data_type.js";
import { decodeValue, type Value } from "./values.js";

const FORMAT = 1;

/** The static side of one entity type. */
export interface Members {
  properties: object;
  /** Each client method's arguments. */
  calls: object;
  cell: object;
  base: object;
}

export interface UntypedMembers {
  properties: Readonly<Record<string, unknown>>;
  calls: Record<string, unknown[]>;
  cell: Record<string, (...values: unknown[]) => void>;
  base: Record<string, (...values: unknown[]) => void>;
}

export type WorldOf<W> = Record<keyof W, Members>;
export type UntypedWorld = Record<string, UntypedMembers>;

interface MethodJson {
  readonly name: string;
  readonly role: "client" | "cell" | "base";
  readonly arguments: readonly number[];
}

/** A data type is named by its index in `dataTypes`, and comes after those that it holds. */
export interface Definitions<W = unknown> {
  readonly format: number;
  readonly dataTypes: readonly {
    readonly kind: DataKind;
    readonly size: number;
    readonly allowsNone: boolean;
    readonly element?: number;
    readonly fields: readonly (readonly [string, number])[];
  }[];
  readonly types: readonly {
    readonly name: string;
    readonly digest: string;
    readonly isReplicated: boolean;
    readonly isClientOnly: boolean;
    readonly ancestors: readonly string[];
    /** In wire order, and then those that are never sent. A default is encoded, in hexadecimal. */
    readonly properties: readonly { name: string; type: number; default: string }[];
    readonly sentCount: number;
    readonly clientMethods: readonly MethodJson[];
    readonly exposedMethods: readonly MethodJson[];
  }[];
  /** Never set: it carries the world's static types. */
  readonly world?: W;
}

export interface Property {
  readonly name: string;
  readonly type: DataType;
  readonly defaultValue: Value;
}

export interface Method {
  readonly name: string;
  readonly role: MethodJson["role"];
  readonly arguments: readonly DataType[];
}

export interface EntityType {
  readonly name: string;
  readonly index: number;
  readonly isClientOnly: boolean;
  readonly ancestors: readonly string[];
  readonly properties: readonly Property[];
  readonly sentCount: number;
  readonly clientMethods: readonly Method[];
  readonly exposedMethods: readonly Method[];
}

export function entityTypesOf(definitions: Definitions): EntityType[] {
  if (definitions.format !== FORMAT) {
    throw new TypeError(
      `the definitions have format ${definitions.format}, and this client reads ${FORMAT}: ` +
        "write them with the same version's `cellwright generate ts`",
    );
  }
  const dataTypes: DataType[] = [];
  for (const { element, fields, ...rest } of definitions.dataTypes) {
    dataTypes.push({
      ...rest,
      element: element === undefined ? undefined : dataTypes[element],
      fields: fields.map(([name, type]) => ({ name, type: dataTypes[type] })),
    });
  }
  const methodOf = (method: MethodJson): Method => ({
    ...method,
    arguments: method.arguments.map((type) => dataTypes[type]),
  });
  return definitions.types.map((type, index) => ({
    ...type,
    index,
    properties: type.properties.map((property) => ({
      name: property.name,
      type: dataTypes[property.type],
      defaultValue: decodeValue(dataTypes[property.type], new Reader(hexToBytes(property.default))),
    })),
    clientMethods: type.clientMethods.map(methodOf),
    exposedMethods: type.exposedMethods.map(methodOf),
  }));
}

/** The data types of properties and arguments. */

export type DataKind =
  | "INT"
  | "UINT"
  | "FLOAT"
  | "STRING"
  | "UNICODE"
  | "BLOB"
  | "VECTOR"
  | "PYTHON"
  | "PY_DICT"
  | "PY_LIST"
  | "PY_TUPLE"
  | "MAILBOX"
  | "ARRAY"
  | "TUPLE"
  | "FIXED_DICT"
  | "USER_TYPE"
  | "UDO_REF";

export interface DataType {
  readonly kind: DataKind;
  /** A number's bytes, a vector's floats, a fixed length, or 0. */
  readonly size: number;
  readonly allowsNone: boolean;
  readonly element?: DataType;
  readonly fields: readonly { readonly name: string; readonly type: DataType }[];
}

export const MAX_DEPTH = 32;
export const ANY_PYTHON: DataType = { kind: "PYTHON", size: 0, allowsNone: false, fields: [] };

/** What starts a PYTHON value. */
export const Tag = {
  None: 0,
  False: 1,
  True: 2,
  Int: 3,
  Uint: 4,
  Float: 5,
  Text: 6,
  Bytes: 7,
  Vector2: 8,
  Vector3: 9,
  Vector4: 10,
  List: 11,
  Tuple: 12,
  Dict: 13,
  Entity: 14,
  SmallInt: 128,
} as const;

/** The one tag that each narrower kind allows. */
export const TAG_OF_KIND: Partial<Record<DataKind, number>> = {
  PY_DICT: Tag.Dict,
  PY_LIST: Tag.List,
  PY_TUPLE: Tag.Tuple,
};

export function isPython(type: DataType): boolean {
  return type.kind === "PYTHON" || type.kind in TAG_OF_KIND;
}

export function itemType(container: DataType, index: number): DataType {
  return container.element ?? container.fields.at(index)?.type ?? ANY_PYTHON;
}

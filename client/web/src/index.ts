export {
  Client,
  type ClientOptions,
  type Drive,
  type Events,
  type LoginOptions,
} from "./client.js";
export type { Entity, EntityOf, Pose } from "./entity.js";
export type { Direction, Vector } from "./motion/vector.js";
export { Contents, type Bounds, type Brush, type Level } from "./prediction/level.js";
export type { Definitions, UntypedWorld } from "./schema/definitions.js";
export type { EditDescription } from "./schema/edits.js";
export type { Data } from "./schema/values.js";
export type { Stats } from "./stats.js";
export { ImpairedTransport } from "./transport/impaired.js";
export type { Transport, TransportListener } from "./transport/transport.js";
export { WebSocketTransport } from "./transport/websocket.js";
export type { LevelIdentity, Whereabouts } from "./wire/record.js";
export type { List } from "./world/replica.js";
export type { Loader } from "./world/resources.js";

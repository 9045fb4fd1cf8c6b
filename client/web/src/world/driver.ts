/** Ties the predictor to the entities and the level that the client holds. */
import { AT_ORIGIN, type Motion } from "../motion/motion.js";
import { ZERO } from "../motion/vector.js";
import type { Collision } from "../prediction/collision.js";
import { Predictor, type Outlook } from "../prediction/predictor.js";
import { unlessMalformed } from "../wire/bytes.js";
import type { Input } from "../wire/inputs.js";
import type { LevelIdentity } from "../wire/record.js";
import { readWalkState } from "../wire/walk.js";
import { shownMotion } from "./poses.js";
import type { Replica } from "./replica.js";
import type { State } from "./state.js";

export class Driver {
  constructor(
    private readonly state: State,
    private readonly findLevel: (identity: LevelIdentity) => Collision | undefined,
  ) {}

  private get outlook(): Outlook {
    const { state } = this;
    const { clock, whereabouts, player } = state;
    const collision = whereabouts?.level && this.findLevel(whereabouts.level);
    const shown = (id: number): Motion | undefined => {
      const replica = state.replicas.get(id);
      return replica && replica.list !== "cached" ? shownMotion(state, replica) : undefined;
    };
    return {
      now: clock.now,
      tickSeconds: clock.tickSeconds,
      shownTick: clock.shownTick,
      space: player.space,
      knowsLevel: !!whereabouts && (!whereabouts.level || !!collision),
      collision,
      playerShown: shown(player.id)?.position ?? ZERO,
      shown,
    };
  }

  /** The server sends no motions of a player that its client moves. This is where they resume from. */
  private restTrack(player: Replica, tick: number): void {
    const { position, direction } = shownMotion(this.state, player);
    const { teleports } = player.track.newest.motion;
    player.track.reset({ tick, motion: { ...AT_ORIGIN, position, direction, teleports } });
  }

  drive(player: Replica, wanted: Input): void {
    const { state } = this;
    if (state.player.ownMotion?.vehicle === 0) this.restTrack(player, state.clock.newestTick);
    state.player.ownMotion = undefined;
    state.predictor ??= new Predictor();
    state.predictor.drive(wanted, player.track.newest.motion.teleports, state.clock.now);
  }

  update(): void {
    if (this.state.predictor?.isDriving) this.state.predictor.update(this.outlook);
  }

  /** A call is about to be sent. Returns the number of the input that it follows, or 0. */
  commit(): number {
    return this.state.predictor?.isDriving ? this.state.predictor.commit(this.outlook) : 0;
  }

  /** Takes an `Update.walk`, which may be empty. False if it is malformed. */
  take(bytes: Uint8Array, sequence: number, tick: number): boolean {
    const { predictor, playerReplica, clock } = this.state;
    if (!bytes.length || !predictor || !playerReplica) return true;
    const walk = unlessMalformed(() => readWalkState(bytes));
    if (!walk || !predictor.take(this.outlook, walk, sequence, tick)) return false;
    if (predictor.latest && predictor.sequence === sequence) {
      this.restTrack(playerReplica, clock.unwrap(tick));
    }
    return true;
  }
}

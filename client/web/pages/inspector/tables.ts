/** Bandwidth by type and member, and CPU by method. The server measures only for an open tab. */
import { byId, fillTable, rate, setText, whole, type Row } from "./dom.js";
import { askFor, Poller } from "./server.js";
import type { State } from "./state.js";

const MILLISECONDS = 1000;
const AVERAGED_SECONDS = 5;
/** A profile takes a second, and slows the scripts, so they run unmeasured for longer. */
const PROFILE_PAUSE_MILLISECONDS = 2000;

type Kind = "records" | "motion" | "temporary" | "property" | "call";

/** Totals from `start` until `time`. */
export interface Traffic {
  readonly start: number;
  readonly time: number;
  readonly rows: readonly [type: string, kind: Kind, name: string, count: number, bytes: number][];
}

interface Profile {
  readonly problem?: string;
  readonly seconds: number;
  readonly methods?: {
    role: string;
    method: string;
    place: string;
    calls: number;
    own_seconds: number;
  }[];
}

/** In a second. */
interface Rate {
  readonly type: string;
  readonly kind: Kind;
  readonly name: string;
  readonly count: number;
  readonly bytes: number;
}

function ratesBetween(first: Traffic, last: Traffic): Rate[] {
  const seconds = last.time - first.time;
  const before = new Map(first.rows.map((row) => [row.slice(0, 3).join(), row]));
  return last.rows
    .map(([type, kind, name, count, bytes]) => {
      const old = before.get([type, kind, name].join());
      return {
        type,
        kind,
        name,
        count: (count - (old?.[3] ?? 0)) / seconds,
        bytes: (bytes - (old?.[4] ?? 0)) / seconds,
      };
    })
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.bytes - a.bytes);
}

function showTraffic(first: Traffic, last: Traffic): void {
  const rates = last.time > first.time ? ratesBetween(first, last) : [];
  const sum = (list: Rate[]): number => list.reduce((total, { bytes }) => total + bytes, 0);
  const types = rates.filter(({ kind }) => kind === "records");
  const total = sum(types);
  const row = (name: string, count: string, bytes: number, className: string): Row => ({
    cells: [name, count, rate(bytes)],
    className,
    share: bytes / total,
  });
  const rows = types.flatMap(({ type, count, bytes }) => {
    const members = rates.filter((each) => each.type === type && each.kind !== "records");
    const rest = bytes - sum(members);
    return [
      row(type, rate(count), bytes, "heading"),
      ...members.map(({ kind, name, count, bytes }) =>
        row(kind === "call" ? `${name}()` : name || `(${kind})`, rate(count), bytes, "member"),
      ),
      ...(rest > 0.05 ? [row("(headers)", "", rest, "member quiet")] : []),
    ];
  });
  fillTable(byId("bandwidth-rows"), rows);
  const note = `${whole(total)} bytes a second in records to all clients, over the last ${whole(last.time - first.time)} s. Packets' own headers come on top.`;
  setText(byId("bandwidth-note"), last.time > first.time ? note : "Measuring…");
}

function showProfile({ problem, seconds, methods = [] }: Profile): void {
  const total = methods.reduce((sum, each) => sum + each.own_seconds, 0);
  const percent = (part: number): string => `${((100 * part) / seconds).toFixed(2)}%`;
  const rows = methods.map(({ role, method, place, calls, own_seconds: own }) => ({
    cells: [
      `${method}\n${role} · ${place}`,
      rate(calls / seconds),
      rate((own / calls) * 1e6),
      percent(own),
    ],
    share: own / total,
    hint: method,
  }));
  fillTable(byId("cpu-rows"), rows);
  const note = `Scripts took ${percent(total)} of a core. Each method has its own time, without the scripts that it calls. They run slower while this tab is open.`;
  setText(byId("cpu-note"), problem ? `Waiting: ${problem}.` : note);
}

export function startTables(state: State): void {
  let history: Traffic[] = [];
  const bandwidth = new Poller(async () => {
    if (state.tab !== "bandwidth") return MILLISECONDS;
    const last = await askFor<Traffic>("traffic");
    const isRecent = ({ start, time }: Traffic): boolean =>
      start === last.start && time <= last.time && last.time - time < AVERAGED_SECONDS + 0.5;
    history = [...history.filter(isRecent), last];
    showTraffic(history[0], last);
    return MILLISECONDS;
  });
  setText(byId("cpu-note"), "Measuring…");
  const cpu = new Poller(async () => {
    if (state.tab === "cpu") showProfile(await askFor<Profile>("profile", {}, "POST"));
    return PROFILE_PAUSE_MILLISECONDS;
  });
  let shown = "";
  const showTab = (): void => {
    if (shown === state.tab) return;
    shown = state.tab;
    for (const tab of ["entity", "bandwidth", "cpu"] as const) {
      byId(tab).hidden = tab !== state.tab;
      byId(`tab-${tab}`).ariaSelected = `${tab === state.tab}`;
      byId(`tab-${tab}`).onclick = () => state.change({ tab });
    }
    bandwidth.hurry();
    cpu.hurry();
  };
  state.addEventListener("change", showTab);
  showTab();
}

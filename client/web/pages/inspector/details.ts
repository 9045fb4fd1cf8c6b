/** The chosen entity's properties, kept up to date. */
import { byId, fillTable, setText, type Row } from "./dom.js";
import { askFor, Poller } from "./server.js";
import type { State, Summary } from "./state.js";

const MILLISECONDS = 300;

interface Details extends Summary {
  readonly groups: readonly [title: string, rows: [name: string, value: string][]][];
  readonly why: string | null;
}

function rowsOf(details: Details, last?: Details): Row[] {
  return details.groups.flatMap(([title, rows]) => {
    const before = new Map(last?.groups.find(([each]) => each === title)?.[1]);
    const values = rows.map((cells) => ({
      cells,
      className: last && before.get(cells[0]) !== cells[1] ? "changed" : "",
    }));
    return [{ cells: [title, ""], className: "heading" }, ...values];
  });
}

function standingOf(details: Details): string {
  const life = details.isGhost
    ? "a ghost, real on another cell"
    : details.isAwake
      ? "awake"
      : "dormant";
  const name = details.hasClient ? `played by ${details.name}` : details.name;
  return [name, life].filter(Boolean).join(" · ");
}

export function startDetails(state: State): void {
  let last: Details | undefined;

  function show(id: number, details: Details | null): void {
    if (last?.id !== id) last = undefined;
    byId("actions").hidden = !details;
    setText(byId("why"), details?.why ?? "");
    setText(byId("standing"), details ? standingOf(details) : "It is no longer here.");
    const shown = details ?? last;
    setText(byId("title"), `${shown?.type ?? "Entity"} ${id}`);
    fillTable(byId("values"), shown ? rowsOf(shown, last) : []);
    byId("impersonate").hidden = !details?.hasClient || state.client === id;
    byId("follow").ariaPressed = `${state.followed === id}`;
    if (details && state.followed === id && details.space !== state.space) state.goTo(details);
    last = shown;
  }

  const poller = new Poller(async () => {
    const id = state.chosen;
    if (id && state.tab === "entity") {
      const details = await askFor<Details | null>("entity", { id, client: state.client });
      if (id !== state.chosen) return 0;
      show(id, details);
    }
    [byId("hint").hidden, byId("details").hidden] = [!!id, !id];
    return MILLISECONDS;
  });
  state.addEventListener("change", () => poller.hurry());
  byId("follow").onclick = () =>
    last && state.followed !== last.id ? state.goTo(last) : state.change({ followed: 0 });
  byId("impersonate").onclick = () =>
    state.change({ client: state.chosen, followed: state.chosen });
}

/** The lists of spaces and clients, and the server's counts. */
import { byId, counted, fillSelect, setText } from "./dom.js";
import { askFor, Poller } from "./server.js";
import type { Overview, State } from "./state.js";

const MILLISECONDS = 1000;

function countsOf(now: Overview, before?: Overview): string {
  const ticks = before ? now.ticks - before.ticks : 0;
  const busy = now.busySeconds - (before?.busySeconds ?? 0);
  const parts = [
    now.cell && `cell ${now.cell}`,
    counted(now.entityCount, "entity", "entities"),
    now.cell && counted(now.ghostCount, "ghost"),
    counted(now.playerCount, "player"),
    ticks > 0 && `${((busy / ticks) * 1000).toFixed(2)} ms a tick`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function startHeader(state: State): void {
  const [spaces, clients] = ["space", "client"].map((id) => byId<HTMLSelectElement>(id));

  function fill(): void {
    if (!state.overview) return;
    const file = (level: string | null): string => (level ? `: ${level.split("/").pop()}` : "");
    fillSelect(
      spaces,
      state.overview.spaces.map(([id, level]) => [id, `Space ${id}${file(level)}`]),
      state.space,
    );
    const names = new Map(state.overview.players.map(([name, id]) => [id, name]));
    if (state.client && !names.has(state.client))
      names.set(state.client, state.frame?.client?.name ?? "");
    const choices = [...names].map(([id, name]): [number, string] => [id, `As ${name} sees it`]);
    fillSelect(clients, [[0, "As the server sees it"], ...choices], state.client);
  }

  new Poller(async () => {
    const { space } = state;
    const overview = await askFor<Overview>("overview", { space });
    setText(byId("counts"), countsOf(overview, state.overview));
    state.overview = overview;
    const hasGone = space === state.space && !overview.spaces.some(([id]) => id === space);
    if (hasGone && space !== 1) state.change({ space: 1, mustFit: true });
    fill();
    return MILLISECONDS;
  });
  state.addEventListener("change", fill);
  spaces.onchange = () => {
    state.change({ space: Number(spaces.value), client: 0, followed: 0, mustFit: true });
    spaces.blur();
  };
  clients.onchange = () => {
    state.change({ client: Number(clients.value), followed: Number(clients.value) });
    clients.blur();
  };
}

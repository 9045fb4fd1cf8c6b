/** The text that lies on the map: the legend, what a client has, and what is left out. */
import { byId, make, setText, whole } from "./dom.js";
import { Flag, type Frame } from "./frame.js";
import { colourOf, type State } from "./state.js";

const buttons = new Map<number, HTMLElement>();

function buttonFor(state: State, type: number, name: string): HTMLElement {
  const [button, dot] = [make("button"), make("i", "", "dot")];
  dot.style.color = colourOf(type);
  button.title = "Hide or show this type";
  button.append(dot, make("span", name), make("small"));
  button.onclick = () => {
    if (!state.hiddenTypes.delete(type)) state.hiddenTypes.add(type);
    button.classList.toggle("off", state.hiddenTypes.has(type));
    state.change();
  };
  buttons.set(type, button);
  return button;
}

function showLegend(state: State, frame: Frame): void {
  const names = state.overview?.types ?? [];
  const counts = names.map(() => 0);
  for (const { type } of frame.marks.values()) counts[type]++;
  // One that has been seen keeps its place, so that the list stays still under the pointer.
  const types = [...names.keys()].filter((type) => counts[type] || buttons.has(type));
  const shown = types.map((type) => buttons.get(type) ?? buttonFor(state, type, names[type]));
  shown.forEach((button, index) => setText(button.children[2], whole(counts[types[index]])));
  if (byId("legend").childElementCount !== shown.length) byId("legend").replaceChildren(...shown);
}

function showSight({ client }: Frame): void {
  byId("sight").hidden = !client;
  if (!client) return;
  setText(byId("sight-name"), client.name);
  for (const name of ["active", "cached", "waiting"] as const)
    setText(byId(name), whole(client[name]));
  setText(byId("allowance"), `${whole(client.radius)} m, up to ${whole(client.budget)} bytes/s`);
}

export function showCards(state: State, frame: Frame): void {
  showLegend(state, frame);
  showSight(frame);
  const notes = [
    frame.isSample &&
      `Showing ${whole(frame.marks.size)} of about ${whole(Number(frame.population.toPrecision(2)))}. Zoom in for all.`,
    frame.hasMoreShapes && "Some shapes are left out.",
    !frame.client &&
      [...frame.marks.values()].some(({ flags }) => flags & Flag.Ghost) &&
      "Hollow marks are ghosts.",
  ];
  setText(byId("notice"), notes.filter(Boolean).join(" "));
}

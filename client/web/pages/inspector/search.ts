/** The search box. The server goes through its entities a step at a time, and matches stream in. */
import { byId, counted, make, setText } from "./dom.js";
import { askFor } from "./server.js";
import { colourOf, type State, type Summary } from "./state.js";

const MOST_MATCHES = 50;
const TYPING_MILLISECONDS = 150;

export function startSearch(state: State): void {
  const input = byId<HTMLInputElement>("search");
  const [results, matches, progress] = ["results", "matches", "progress"].map((id) => byId(id));
  let latest = 0;

  function close(): void {
    latest++;
    results.hidden = true;
  }

  function buttonFor(found: Summary): HTMLElement {
    const dot = make("i", "", "dot");
    dot.style.color = colourOf(state.overview?.types.indexOf(found.type) ?? 0);
    const notes = [
      found.name,
      found.isGhost && "ghost",
      found.space !== state.space && `space ${found.space}`,
    ];
    const button = make("button");
    button.append(
      dot,
      `${found.type} ${found.id} `,
      make("span", notes.filter(Boolean).join(" · "), "quiet"),
    );
    button.onclick = () => {
      close();
      (document.activeElement as HTMLElement | null)?.blur();
      state.goTo(found);
    };
    return button;
  }

  async function search(text: string, turn: number): Promise<void> {
    let from: number | null = 0;
    while (from !== null && matches.childElementCount < MOST_MATCHES && turn === latest) {
      const step: { found: Summary[]; next: number | null } = await askFor("search", {
        text,
        from,
      });
      if (turn !== latest) return;
      matches.append(
        ...step.found.slice(0, MOST_MATCHES - matches.childElementCount).map(buttonFor),
      );
      from = step.next;
    }
    const count = matches.childElementCount;
    if (turn === latest)
      setText(
        progress,
        count === MOST_MATCHES ? `The first ${count} matches` : counted(count, "match", "matches"),
      );
  }

  input.oninput = input.onfocus = () => {
    const [text, turn] = [input.value.trim(), ++latest];
    results.hidden = !text;
    matches.replaceChildren();
    setText(progress, "Searching…");
    const fail = (): void => setText(progress, "The search failed.");
    if (text) setTimeout(() => void search(text, turn).catch(fail), TYPING_MILLISECONDS);
  };
  byId("finder").onkeydown = (event) => {
    const from = event.target as HTMLElement;
    const below = (
      from === input ? matches.firstElementChild : from.nextElementSibling
    ) as HTMLElement | null;
    if (event.key === "ArrowDown") below?.focus();
    else if (event.key === "ArrowUp")
      ((from.previousElementSibling ?? input) as HTMLElement).focus();
    else if (event.key === "Enter" && from === input) below?.click();
    else if (event.key === "Escape") {
      close();
      from.blur();
    } else return;
    event.preventDefault();
  };
  addEventListener(
    "pointerdown",
    ({ target }) => byId("finder").contains(target as Node) || close(),
  );
}

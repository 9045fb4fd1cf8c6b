/** All text reaches the page through `textContent`, so none of it can become markup. */

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Leaves the same text alone, so that a selection in it lasts. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  text = "",
  className = "",
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export interface Row {
  readonly cells: readonly string[];
  readonly className?: string;
  /** From 0 to 1: the length of a bar behind it. */
  readonly share?: number;
  /** Shown while the pointer rests on it. */
  readonly hint?: string;
}

export function fillTable(body: HTMLTableSectionElement, rows: readonly Row[]): void {
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach(({ cells, className = "", share = 0, hint = "" }, index) => {
    const row = body.rows.item(index) ?? body.insertRow();
    row.className = className;
    row.title = hint;
    row.style.setProperty("--share", `${(share * 100).toFixed(1)}%`);
    cells.forEach((text, column) => setText(row.cells.item(column) ?? row.insertCell(), text));
  });
}

/** Leaves the same choices alone, since replacing them would close an open list. */
export function fillSelect(
  select: HTMLSelectElement,
  choices: [number, string][],
  chosen: number,
): void {
  const key = JSON.stringify(choices);
  if (select.dataset.choices !== key) {
    select.dataset.choices = key;
    select.replaceChildren(...choices.map(([value, text]) => new Option(text, `${value}`)));
  }
  if (select.value !== `${chosen}`) select.value = `${chosen}`;
}

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export const whole = (number: number): string => WHOLE.format(number);
export const rate = (number: number): string => (number < 10 ? number.toFixed(1) : whole(number));
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${whole(count)} ${count === 1 ? one : many}`;

/** The figures, the sliders and the text around the view. All text goes in as text. */
import type { Client, EntityOf, ImpairedTransport } from "../../src/index.js";
import { RING } from "./palette.js";

const SAMPLE_MILLISECONDS = 500;
const HISTORY = 52;

export function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

function show(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

export function showStatus(text: string): void {
  show("status", text);
}

export function describe(value: unknown): string {
  if (typeof value === "string") return value;
  const plain = (_: string, part: unknown): unknown =>
    part instanceof Map ? [...part] : typeof part === "bigint" ? String(part) : part;
  return JSON.stringify(value, plain) ?? "";
}

function bindSlider(id: string, unit: string, apply: (value: number) => void): void {
  const slider = element(id) as HTMLInputElement;
  const read = (): void => {
    apply(slider.valueAsNumber);
    show(`${id}-text`, `${slider.value}${unit}`);
  };
  slider.addEventListener("input", read);
  // After a drag, the arrow keys go back to walking.
  slider.addEventListener("pointerup", () => slider.blur());
  read();
}

export class Panel {
  /** Bytes a second, oldest first. */
  private readonly rates: number[] = [];
  private sample = { time: performance.now(), bytes: 0 };

  constructor(
    private readonly client: Client,
    network: ImpairedTransport,
  ) {
    bindSlider("loss", "%", (percent) => (network.loss = percent / 100));
    bindSlider("delay", " ms", (milliseconds) => (network.delay = milliseconds / 1000));
    const costs = { "entry-cost": { count: 0, bytes: 0 }, "return-cost": { count: 0, bytes: 0 } };
    client.on("enter", ({ entity, isFromCache, bytes }) => {
      if (entity.isTemporary) return;
      const id = isFromCache ? "return-cost" : "entry-cost";
      show(id, `${Math.round((costs[id].bytes += bytes) / ++costs[id].count)} bytes`);
    });
  }

  update(pointedAt: EntityOf | undefined): void {
    const { client } = this;
    show("active", String(client.entities().filter((each) => !each.isTemporary).length));
    show("cached", String(client.entities("cached").length));
    this.showPlayer();
    this.showDetails(pointedAt);
    const time = performance.now();
    if (time < this.sample.time + SAMPLE_MILLISECONDS) return;
    const { bytesReceived: bytes, roundTripSeconds } = client.stats;
    this.rates.push((1000 * (bytes - this.sample.bytes)) / (time - this.sample.time));
    this.rates.splice(0, this.rates.length - HISTORY);
    this.sample = { time, bytes };
    const lastSecond = this.rates.slice(-2);
    show(
      "rate",
      Math.round(lastSecond.reduce((a, b) => a + b) / lastSecond.length).toLocaleString("en"),
    );
    show("round-trip", `${Math.round(1000 * roundTripSeconds)} ms`);
    this.drawHistory();
  }

  private showPlayer(): void {
    const { name, health, weapon, doorsOpened } = this.client.player?.properties ?? {};
    const doors =
      typeof doorsOpened === "number" &&
      `${doorsOpened} door${doorsOpened === 1 ? "" : "s"} opened`;
    show("name", describe(name));
    show("kit", [describe(weapon), doors].filter(Boolean).join(" · "));
    (element("health") as HTMLMeterElement).value = typeof health === "number" ? health : 100;
  }

  private showDetails(entity: EntityOf | undefined): void {
    element("details").hidden = !entity;
    if (!entity) return;
    const lines = Object.entries(entity.properties)
      .filter(([, value]) => value)
      .map(([name, value]) => `${name}: ${describe(value).slice(0, 200)}`);
    show("details", [`${entity.type} ${entity.id}, ${entity.list}`, ...lines].join("\n"));
  }

  private drawHistory(): void {
    const canvas = element("history") as HTMLCanvasElement;
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    const [step, most] = [canvas.width / HISTORY, Math.max(...this.rates, 1)];
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.fillStyle = RING;
    for (let age = 1; age <= HISTORY; age++) {
      const height = Math.max(2, ((this.rates.at(-age) ?? 0) / most) * canvas.height);
      pen.globalAlpha = age === 1 ? 1 : 0.5;
      pen.fillRect(canvas.width - age * step, canvas.height - height, step - 3, height);
    }
  }
}

/** The demo page: joins the server that served it, and plays. */
import { Client, ImpairedTransport, WebSocketTransport } from "../../src/index.js";
import type { Definitions, Level, UntypedWorld } from "../../src/index.js";
import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { element, Panel, showStatus } from "./panel.js";
import { Scene } from "./scene.js";

async function fetchJson<T>(path: string): Promise<T> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${response.statusText}`);
  return (await response.json()) as T;
}

async function play(): Promise<void> {
  const [definitions, level, server] = await Promise.all([
    fetchJson<Definitions<UntypedWorld>>("definitions.json"),
    fetchJson<Level | null>("level.json"),
    fetchJson<{ key: string }>("server.json"),
  ]);
  const client = new Client(definitions);
  if (level) client.addLevel(level);
  const address = new URL("play", location.href).href.replace(/^http/, "ws");
  const network = new ImpairedTransport(new WebSocketTransport(address));
  const canvas = element("view") as HTMLCanvasElement;
  const camera = new Camera(canvas);
  const controls = new Controls(client, canvas, camera);
  const scene = new Scene(client, canvas, camera, level);
  const panel = new Panel(client, network);
  Object.assign(window, { client, camera }); // to explore from the browser's console

  const name =
    new URLSearchParams(location.search).get("name") ??
    `guest${Math.floor(10000 + Math.random() * 90000)}`;
  client.on("disconnected", ({ reason }) => showStatus(`Disconnected: ${reason}`));
  addEventListener("pagehide", () => client.disconnect());
  await client.connect(network, { name, serverKey: server.key });
  showStatus("");

  const frame = (): void => {
    client.update();
    camera.follow(client);
    controls.steer();
    scene.draw(controls.doorInReach());
    panel.update(controls.pointedAt());
    if (client.state === "connected") requestAnimationFrame(frame);
  };
  frame();
}

play().catch((error: unknown) => {
  showStatus(`Cannot join: ${error instanceof Error ? error.message : String(error)}`);
});

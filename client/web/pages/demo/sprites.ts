/** What each kind of entity looks like. The unit is a metre, with the feet at the origin. */
import type { EntityOf } from "../../src/index.js";
import { DEPTH } from "./camera.js";
import { RING } from "./palette.js";

type Pen = CanvasRenderingContext2D;

const ROOFS: Partial<Record<string, string>> = { oak: "#c4634a", pine: "#5f9a7a", iron: "#6e82b0" };
const COATS = ["#e8d9b5", "#d9b48f", "#b8d0c0", "#e3b7b0", "#c9c4e0"];

function box(pen: Pen, colour: string, ...bounds: [number, number, number, number]): void {
  pen.fillStyle = colour;
  pen.fillRect(...bounds);
}

function oval(pen: Pen, colour: string, x: number, y: number, across: number, down = across): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  pen.fill();
}

function polygon(pen: Pen, colour: string, ...coordinates: number[]): void {
  pen.fillStyle = colour;
  pen.beginPath();
  for (let i = 0; i < coordinates.length; i += 2) pen.lineTo(coordinates[i], coordinates[i + 1]);
  pen.fill();
}

function house(pen: Pen, { properties: { style, isOpen } }: EntityOf): void {
  box(pen, "#00000040", -2.9, -0.3, 6.2, 0.8);
  box(pen, "#d8ccb4", -2.7, -2.9, 5.4, 2.9);
  box(pen, "#8d7d6c", 1.2, -5.7, 0.7, 1.2);
  polygon(pen, ROOFS[String(style)] ?? "#c4634a", -3.2, -2.7, -2.3, -5, 2.3, -5, 3.2, -2.7);
  for (const x of [-2.1, 1.2]) box(pen, isOpen ? "#ffd166" : "#56657a", x, -2, 0.9, 0.9);
  box(pen, isOpen ? "#ffb62e" : "#5d3f2b", -0.65, -2.1, 1.3, 2.1);
  if (isOpen) polygon(pen, "#ffd16677", -0.65, 0, 0.65, 0, 2, 2.6, -2, 2.6);
}

function person(pen: Pen, entity: EntityOf, coat: string, isArmed: boolean): void {
  const { yaw, velocity } = entity.pose;
  const isWalking = entity.list === "active" && Math.hypot(velocity.x, velocity.z) > 0.2;
  const swing = isWalking ? 0.18 * Math.sin(performance.now() / 90 + entity.id) : 0;
  oval(pen, "#00000055", 0, 0, 0.8, 0.35);
  box(pen, coat, -0.4, -0.7, 0.3, 0.65 + swing);
  box(pen, coat, 0.1, -0.7, 0.3, 0.65 - swing);
  oval(pen, coat, 0, -1.1, 0.6, 0.72);
  oval(pen, "#f6dfc4", 0, -2.05, 0.42);
  if (!isArmed) return;
  pen.strokeStyle = "#f2f5fa";
  pen.lineWidth = 0.24;
  pen.beginPath();
  for (const reach of [0.4, 1.3])
    pen.lineTo(Math.sin(yaw) * reach, -1.1 - Math.cos(yaw) * reach * DEPTH);
  pen.stroke();
}

function dog(pen: Pen, { pose }: EntityOf): void {
  oval(pen, "#00000055", 0, 0, 1, 0.3);
  for (const x of [-0.65, 0.4]) box(pen, "#d9534f", x, -0.6, 0.25, 0.6);
  oval(pen, "#d9534f", 0, -0.75, 0.9, 0.4);
  oval(pen, "#f0776f", pose.yaw < 0 ? -0.9 : 0.9, -1.1, 0.38);
}

function item(pen: Pen, entity: EntityOf): void {
  oval(pen, "#00000055", 0, 0, 0.6, 0.25);
  pen.translate(0, -1 + (entity.list === "active" ? 0.12 * Math.sin(performance.now() / 300) : 0));
  if (entity.isA("Health")) {
    box(pen, "#7be08c", -0.55, -0.18, 1.1, 0.36);
    box(pen, "#7be08c", -0.18, -0.55, 0.36, 1.1);
  } else {
    polygon(pen, entity.isA("Armour") ? "#8fb8ff" : "#ffd95e", 0, -0.7, 0.55, 0, 0, 0.7, -0.55, 0);
  }
}

function player(pen: Pen, entity: EntityOf): void {
  if (entity.isPlayer) {
    oval(pen, `${RING}44`, 0, 0, 2, 2 * DEPTH);
    pen.scale(1.25, 1.25);
  }
  person(pen, entity, entity.isPlayer ? RING : "#b18cff", true);
}

export function drawSprite(pen: Pen, entity: EntityOf): void {
  const { health } = entity.properties;
  if (typeof health === "number" && health <= 0) oval(pen, "#7a3838", 0, -0.2, 1.1, 0.4);
  else if (entity.isA("HouseDoor")) house(pen, entity);
  else if (entity.isPlayer || entity.isA("Player")) player(pen, entity);
  else if (entity.isA("Walker")) person(pen, entity, COATS[entity.id % COATS.length], false);
  else if (entity.isA("Dog")) dog(pen, entity);
  else if (entity.isA("Monster")) person(pen, entity, "#f0625d", true);
  else if (entity.isA("Item")) item(pen, entity);
  else oval(pen, "#c7d2e0", 0, -0.5, 0.5);
}

/** Text on the view. A label that would cover an earlier one of the same frame is left out. */
import { NIGHT } from "./palette.js";

const HEIGHT = 13;

export class Labels {
  private drawn: { x: number; y: number; width: number }[] = [];

  constructor(private readonly pen: CanvasRenderingContext2D) {}

  clear(): void {
    this.drawn = [];
  }

  write(text: string, colour: string, x: number, y: number): void {
    const { pen } = this;
    pen.font = "600 12px system-ui, sans-serif";
    const width = pen.measureText(text).width + 6;
    if (
      this.drawn.some(
        (old) => Math.abs(old.y - y) < HEIGHT && Math.abs(old.x - x) < (old.width + width) / 2,
      )
    )
      return;
    this.drawn.push({ x, y, width });
    pen.textAlign = "center";
    pen.lineJoin = "round";
    pen.lineWidth = 4;
    pen.strokeStyle = NIGHT;
    pen.fillStyle = colour;
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}

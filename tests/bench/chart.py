"""Draws docs/performance.svg from the lines of `cellwright bench --json` on standard input."""

import json
import sys
from typing import Any

WIDTH, ROW, TOP, LEFT, SCALE = 720, 44, 58, 70, 70
INK, FAINT, MET, MISSED = "#24292f", "#d0d7de", "#2f81c4", "#d9822b"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def upright(ratio: float, top: float, bottom: float, style: str) -> str:
    x = LEFT + ratio * SCALE
    return f'<line x1="{x:.0f}" x2="{x:.0f}" y1="{top:.0f}" y2="{bottom:.0f}" {style}/>'


def bar(run: dict[str, Any], y: float) -> list[str]:
    ratio, target = run["cpu_over_floor"], run["targets"]["cpu_over_floor"]
    colour = MET if target["result"] == "met" else MISSED
    times = f'{run["cpu_ms_per_tick"]:.1f} ÷ {run["floor_ms_per_tick"]:.1f} ms'
    return [
        text(LEFT - 10, y + 17, run["workload"], 'text-anchor="end"'),
        f'<rect x="{LEFT}" y="{y}" width="{ratio * SCALE:.0f}" height="24" fill="{colour}"/>',
        upright(target["at_most"], y - 4, y + 28, f'stroke="{INK}" stroke-width="2"'),
        text(LEFT + max(ratio, target["at_most"]) * SCALE + 10, y + 17, f"{ratio:.2f} = {times}"),
    ]


def chart(runs: list[dict[str, Any]]) -> str:
    bottom = TOP + ROW * len(runs) - 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" '
        f'font-family="sans-serif" font-size="14" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 22, "Server CPU per tick ÷ the floor", 'font-weight="bold"'),
        text(LEFT, 41, "Shorter is better. The black mark is the target.", 'font-size="12"'),
    ]
    for ratio in range(round(max(run["cpu_over_floor"] for run in runs)) + 1):
        parts += [upright(ratio, bottom - 4, bottom + 2, f'stroke="{INK}"'),
                  text(LEFT + ratio * SCALE, bottom + 18, f"{ratio}×", 'text-anchor="middle"')]
    parts.append(upright(1, TOP - 6, bottom, f'stroke="{FAINT}"'))
    for row, run in enumerate(runs):
        parts += bar(run, TOP + row * ROW)
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    lines = [json.loads(line) for line in sys.stdin]
    print(chart([run for run in lines if run["valid"] and "cpu_over_floor" in run["targets"]]))

"""Draws the comparisons in a table of results as an SVG chart.

Usage: chart.py results.tsv > docs/benchmarks.svg
"""

import csv
import html
import sys
from pathlib import Path

SHOWN = {
    "launch to Locals, 700 MB, ms": "Launch to Locals, 700 MB of debug info (ms)",
    "launch to Locals, 700 MB, peak MB": "The same, peak memory (MB)",
    "core file to Locals, 700 MB, ms": "Core file to Locals, 700 MB of debug info (ms)",
    "a breakpoint whose condition is false, us a hit": "A condition that is false (µs a hit)",
    "a step with 200 locals and 20 open rows, ms": "A step with 200 locals and 20 open rows (ms)",
    "nested containers, each row, us": "Walking nested containers (µs a row)",
}
COLOURS = {"irlens": "#0b7a75", "GDB's DAP": "#8a8f98", "lldb-dap": "#8a8f98"}
WIDTH, LEFT, LONGEST, LINE = 640, 100, 440, 20


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{html.escape(words)}</text>'


def draw(results: dict[tuple[str, str], list[float]]) -> str:
    parts: list[str] = []
    y = 0
    for work, title in SHOWN.items():
        y += LINE + 8
        parts.append(text(10, y, title, 'font-weight="bold"'))
        scale = LONGEST / max(results[work, who][2] for who in COLOURS)
        for who, colour in COLOURS.items():
            median, low, high = results[work, who]
            y += LINE
            label = f"{median:,.0f}" if median >= 100 else f"{median:.1f}"
            parts += [
                text(LEFT - 8, y, who, 'text-anchor="end"'),
                f'<rect x="{LEFT}" y="{y - 12}" width="{max(median * scale, 1):.1f}" height="14"'
                f' fill="{colour}"/>',
                f'<path d="M{LEFT + low * scale:.1f} {y - 5}H{LEFT + high * scale:.1f}"'
                ' stroke="#222"/>',
                text(LEFT + high * scale + 6, y, label),
            ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + LINE}"'
            ' font-family="sans-serif" font-size="13" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>",
        ]
    )


if __name__ == "__main__":
    with Path(sys.argv[1]).open(newline="") as file:
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        print(draw({(work, who): [float(n) for n in rest] for work, who, *rest in rows}))

"""Draws speeds as an SVG chart: a panel for each kind of work, and in it a group of bars for each model."""

from html import escape

# By model, then by program.
Panel = dict[str, dict[str, float]]

COLOURS = ["#1f6feb", "#8c959f", "#d4a72c"]
MARGIN = 16
NAME_WIDTH = 190
BAR_LENGTH = 240
PANEL_WIDTH = BAR_LENGTH + 70
LEGEND_STEP = 130
ROW = 15
TOP = 70


def text(x: float, y: float, content: str, weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y + ROW - 4:.0f}" font-weight="{weight}">{escape(content)}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y + 1:.0f}" width="{length:.1f}" height="{ROW - 2}" fill="{colour}"/>'


def draw_group(x: float, y: float, speeds: list[float]) -> list[str]:
    """Models differ too much for one scale, so the fastest program of each gets the full length."""
    shapes = []
    for row, speed in enumerate(speeds):
        length = BAR_LENGTH * speed / max(speeds)
        shapes += [bar(x, y + row * ROW, length, COLOURS[row]), text(x + length + 5, y + row * ROW, f"{speed:.1f}")]
    return shapes


def draw(panels: dict[str, Panel]) -> str:
    first = next(iter(panels.values()))
    programs = list(next(iter(first.values())))
    group_height = (len(programs) + 1) * ROW
    shapes = [text(MARGIN, MARGIN, "Tokens a second", "bold")]
    for number, program in enumerate(programs):
        x = MARGIN + NAME_WIDTH + number * LEGEND_STEP
        shapes += [bar(x, MARGIN, ROW, COLOURS[number]), text(x + ROW + 5, MARGIN, program)]
    for number, model in enumerate(first):
        shapes.append(text(MARGIN, TOP + number * group_height, model))
    for column, (title, panel) in enumerate(panels.items()):
        x = MARGIN + NAME_WIDTH + column * PANEL_WIDTH
        shapes.append(text(x, TOP - 1.5 * ROW, title, "bold"))
        for number, speeds in enumerate(panel.values()):
            shapes += draw_group(x, TOP + number * group_height, list(speeds.values()))

    width, height = MARGIN + NAME_WIDTH + len(panels) * PANEL_WIDTH, TOP + len(first) * group_height
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
    paper = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="12">', paper, *shapes, "</svg>\n"])

"""A bar chart of ratios, as SVG."""

from html import escape
from pathlib import Path

_ROW, _LEFT, _WIDTH = 26, 180, 700


def draw_ratios(path: Path, title: str, ratios: dict[str, float]) -> None:
    scale = (_WIDTH - _LEFT - 70) / max(ratios.values())
    height = _ROW * (len(ratios) + 3)
    shapes = [
        f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
        f'<text x="12" y="24" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        top, length = _ROW * (row + 1.6), ratio * scale
        label = escape(name.rpartition(",")[0].replace("`", ""))
        end = _LEFT + max(length, scale) + 6
        colour = "#2f6fde" if ratio >= 1 else "#c8552b"
        shapes += [
            f'<text x="{_LEFT - 8}" y="{top + 14:.0f}" text-anchor="end">{label}</text>',
            f'<rect x="{_LEFT}" y="{top:.0f}" width="{length:.1f}" height="18" fill="{colour}"/>',
            f'<text x="{end:.1f}" y="{top + 14:.0f}">{ratio:.1f}×</text>',
        ]
    par = _LEFT + scale
    shapes += [
        f'<path d="M{par:.1f} 36V{height - 30}" stroke="#222" stroke-dasharray="3"/>',
        f'<text x="{par:.1f}" y="{height - 14}">1× is level; longer is faster or smaller</text>',
    ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
    head += 'font-family="sans-serif" font-size="13" fill="#222">'
    path.write_text("\n".join([head, *shapes, "</svg>\n"]), encoding="utf-8")

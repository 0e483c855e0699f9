"""The geometry of a chart. The template draws it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

LEFT, RIGHT, TOP, BOTTOM = 52, 24, 10, 26
"""Margins, in the pixels of the SVG's view box."""


class Tick(NamedTuple):
    at: float
    text: str


class Scale(NamedTuple):
    low: float
    high: float
    ticks: list[Tick]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    style: str
    hint: str


@dataclass
class Plot:
    """Takes values in the units of its scales. A style is a CSS class."""

    across: Scale
    up: Scale
    width: int = 520
    height: int = 230
    bars: list[Bar] = field(default_factory=list)
    lines: list[tuple[str, str]] = field(default_factory=list)
    legend: list[tuple[str, str]] = field(default_factory=list)

    def x(self, value: float) -> float:
        return round(LEFT + self.across.share(value) * (self.width - LEFT - RIGHT), 1)

    def y(self, value: float) -> float:
        return round(TOP + (1 - self.up.share(value)) * (self.height - TOP - BOTTOM), 1)

    def add_bar(
        self, across: tuple[float, float], up: tuple[float, float], style: str, hint: str
    ) -> None:
        left, right = map(self.x, across)
        bottom, top = map(self.y, up)
        height = max(bottom - top, 1.5)  # one alert beside a storm must still show
        width = max(right - left - 1, 1)
        self.bars.append(
            Bar(left, round(bottom - height, 1), round(width, 1), round(height, 1), style, hint)
        )

    def add_line(self, points: Iterable[tuple[float, float]], style: str, name: str) -> None:
        self.lines.append((" ".join(f"{self.x(x)},{self.y(y)}" for x, y in points), style))
        self.legend.append((name, style))

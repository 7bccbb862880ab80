"""Scores as rows of words and numbers, for the terminal and for the report."""

from typing import Any

from har_ros.evaluation.scoring import Score

CLASS_HEADER = ["label", "precision", "recall", "F1", "right", "false", "missed"]
HEADLINES = {
    "f1": ("Event F1", "{:.3f}"),
    "false_events_per_hour": ("False events an hour", "{:.1f}"),
    "false_starts_per_hour": ("False starts an hour", "{:.1f}"),
    "delay_s": ("Median delay from start to first report", "{:.2f} s"),
    "delay_share": ("That delay, as a share of the activity", "{:.0%}"),
    "closing_delay_s": ("Median delay from end to closing", "{:.2f} s"),
    "duration_s": ("Time scored", "{:.0f} s"),
}


def headline_rows(score: Score) -> list[list[str]]:
    summary = score.summary()
    return [
        [title, "-" if summary[key] is None else form.format(summary[key])] for key, (title, form) in HEADLINES.items()
    ]


def class_rows(score: Score) -> list[list[str]]:
    summary = score.summary()
    return [
        [
            name,
            *(f"{rates[key]:.2f}" for key in ("precision", "recall", "f1")),
            *(str(rates[key]) for key in CLASS_HEADER[4:]),
        ]
        for name, rates in [*summary["classes"].items(), ("all", summary)]
    ]


def score_text(score: Score) -> str:
    return f"{aligned([CLASS_HEADER, *class_rows(score)])}\n\n{aligned(headline_rows(score))}"


def cost_text(cost: dict[str, float]) -> str:
    """From the share of each other class that taught ones claim."""
    if not cost:
        return ""
    worst = [f"{name} {cost[name]:.0%}" for name in sorted(cost, key=lambda name: -cost[name]) if cost[name] >= 0.02]
    mean = f"they lose {sum(cost.values()) / len(cost):.1%} of their stored examples to yours"
    return f"\n\nCost to the other classes: {mean}" + "".join(f"\n  {one}" for one in worst)


def figures_text(figures: dict[str, Any], indent: str = "") -> str:
    """Nested figures, one a line."""
    lines = []
    for key, value in figures.items():
        name = indent + key.replace("_", " ")
        if isinstance(value, dict):
            lines += [name, figures_text(value, indent + "  ")] if value else []
        else:
            lines.append(f"{name:<48} {f'{value:.3f}' if isinstance(value, float) else value}")
    return "\n".join(lines)


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)

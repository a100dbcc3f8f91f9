"""Requests a second for each server at its best setting."""

from matplotlib import rc_context
from matplotlib.figure import Figure


def draw_chart(results, path):
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    panels = figure.subplots(1, len(results), sharex=True)
    for axes, (task, servers) in zip(panels, results.items(), strict=True):
        by_speed = sorted(servers.items(), key=lambda item: item[1].per_second)
        best = {name.partition(",")[0]: result.per_second for name, result in by_speed}
        names = sorted(best, key=best.get)
        colours = ["#1f6f8b" if name == "Staffcast" else "#b4bcc4" for name in names]
        bars = axes.barh(names, [best[name] for name in names], color=colours)
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set(title=f"{task.capitalize()}: requests a second, one core", xticks=[])
        axes.margins(x=0.15)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "staffcast"}):
        figure.savefig(path, metadata={"Date": None})

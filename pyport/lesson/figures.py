"""The figures of `pyport ex1` and `pyport fit`."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyport.errors import PyportError
from pyport.lesson.condensing import condense
from pyport.lesson.fitting import Fit
from pyport.lesson.parity import octave_answers
from pyport.lesson.walkthrough import Walkthrough
from pyport.port import gradientDescent, normalEqn
from pyport.port.arguments import Array

_INTERCEPT = r"$\theta_0$, intercept (\$10,000s)"
_SLOPE = r"$\theta_1$, slope (\$ per person)"
_COST = r"cost J (\$10,000s, squared)"


def can_show() -> bool:
    """Whether matplotlib has a screen to draw on."""
    return plt.get_backend().lower() not in ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")


def show() -> None:
    plt.show()


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        figure.savefig(path, dpi=120)
    except ValueError as error:  # an unknown file type
        raise PyportError(f"{path}: {error}") from None
    finally:
        plt.close(figure)


def ex1_figures(run: Walkthrough) -> dict[str, Figure]:
    """Each figure, by the name of its file."""
    return {
        "fit": _line(run),
        "surface": _surface(run),
        "contours": _contours(run),
        "learning-rates": _learning_rates(run),
        "octave-and-python": _histories(run),
    }


def _new(title: str, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure, axes = plt.subplots(figsize=(7, 4.6), layout="constrained")
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    return figure, axes


def _line(run: Walkthrough) -> Figure:
    figure, axes = _new("Profit against population", "city population (10,000s)", r"profit (\$10,000s)")
    axes.plot(run.X[:, 1], run.y, "x", color="tab:red", label=f"{len(run.y)} cities")
    ends = run.X[[run.X[:, 1].argmin(), run.X[:, 1].argmax()]]
    intercept, slope = run.theta.flat
    axes.plot(ends[:, 1], ends @ run.theta, label=f"after 1,500 steps: {intercept:.4f} + {slope:.4f} x")
    axes.legend(loc="lower right")
    return figure


def _cost_grid(run: Walkthrough, intercepts: Array, slopes: Array) -> tuple[Array, Array, Array]:
    X, y = condense([np.hstack([run.X[:, 1:], run.y])]).problem()
    grid = np.meshgrid(intercepts, slopes)
    errors = np.stack(grid, axis=-1) @ X.T - y.ravel()
    return grid[0], grid[1], (errors**2).mean(axis=-1) / 2


def _surface(run: Walkthrough) -> Figure:
    figure = plt.figure(figsize=(7, 5.4), layout="constrained")
    axes: Any = figure.add_subplot(projection="3d")
    axes.plot_surface(*_cost_grid(run, np.linspace(-10, 10, 50), np.linspace(-1, 4, 50)), cmap="viridis")
    axes.set(title="The cost is a long, narrow bowl", xlabel=_INTERCEPT, ylabel=_SLOPE, zlabel=_COST)
    axes.set_xticks(range(-10, 11, 5))
    axes.view_init(elev=25, azim=-150)
    axes.set_box_aspect(None, zoom=0.9)
    return figure


def _contours(run: Walkthrough) -> Figure:
    figure, axes = _new("The path of theta over the contours of J", _INTERCEPT, _SLOPE)
    grid = _cost_grid(run, np.linspace(-6, 2, 200), np.linspace(-0.2, 1.8, 200))
    lines = axes.contour(*grid, levels=[4.5, 4.7, 5.2, 6.5, 10, 16, 25, 40], colors="0.6", linewidths=0.8)
    axes.clabel(lines, list(lines.levels)[1:], fmt="%g", fontsize=8)
    path = [np.zeros((2, 1))]
    for _ in run.J_history:
        path.append(gradientDescent(run.X, run.y, path[-1], 0.01, 1)[0])
    intercepts, slopes = np.hstack(path)
    axes.plot(intercepts, slopes, ".-", markevery=100, label="descent, marked every 100 steps")
    axes.plot(*normalEqn(run.X, run.y), "*", color="tab:red", markersize=12, label="optimum")
    axes.annotate("start", (0, 0), (8, -3), textcoords="offset points")
    axes.legend(loc="lower left", framealpha=1)
    return figure


def _learning_rates(run: Walkthrough) -> Figure:
    figure, axes = _new("The cost for several learning rates", "step (log scale)", _COST)
    steps = np.arange(1, len(run.J_history) + 1)
    for alpha in (0.001, 0.003, 0.01, 0.024, 0.0245):
        history = gradientDescent(run.X, run.y, [0, 0], alpha, len(steps))[1]
        axes.plot(steps, history, label=f"alpha {alpha}" + (", diverges" if history[-1] > history[0] else ""))
    axes.set(xscale="log", ylim=(0, 50))
    axes.legend(loc="upper right")
    return figure


def _histories(run: Walkthrough) -> Figure:
    exercise = octave_answers()
    octave = next(f for f in exercise.functions if f.name == "gradientDescent").cases[0].expected[1]
    steps = np.arange(1, len(octave) + 1)
    figure, (above, below) = plt.subplots(2, sharex=True, figsize=(7, 5.4), layout="constrained")
    above.plot(steps, octave, linewidth=5, color="tab:orange", alpha=0.6, label=exercise.answered_by)
    above.plot(steps, run.J_history, linewidth=1.2, label="Python")
    above.set(title="J_history in both languages", ylabel=_COST)
    above.legend()
    below.plot(steps, (run.J_history - octave) / np.spacing(octave), ".", markersize=2)
    below.set(xlabel="step", ylabel="Python minus Octave\n(units in the last place)")
    return figure


def fit_figure(fit: Fit) -> Figure:
    """The data with the fitted line or, for several features, fitted against observed values."""
    figure, panels = plt.subplots(1, 1 + bool(fit.descent), squeeze=False, layout="constrained")
    figure.set_size_inches(11 if fit.descent else 7, 4.6)
    axes, features, observed = panels[0, 0], fit.sample[:, :-1], fit.sample[:, -1]
    fitted = fit.theta[0] + features @ fit.theta[1:, 0]
    single = len(fit.features) == 1
    x = features[:, 0] if single else fitted
    shown = f"{fit.rows:,} rows" + (f", of which {len(x):,} are shown" if len(x) < fit.rows else "")
    axes.plot(x, observed, "x" if len(x) < 1000 else ".", color="tab:red", label=shown)
    ends = [x.argmin(), x.argmax()]
    axes.plot(x[ends], fitted[ends], label="fitted line" if single else "perfect fit")
    # Column names are the user's text, in which $ is not the start of a formula.
    axes.set_xlabel(fit.features[0] if single else f"fitted {fit.target}", parse_math=False)
    axes.set_ylabel(fit.target, parse_math=False)
    axes.legend(loc="upper left")
    if fit.descent:
        history, axes = fit.descent.J_history, panels[0, 1]
        axes.plot(np.arange(1, len(history) + 1), history, label=f"alpha {fit.descent.alpha:g}")
        axes.axhline(fit.least_cost, color="0.5", linestyle="--", label="least possible")
        axes.set(xlabel="step", ylabel="cost J (the target's unit, squared)")
        axes.legend(loc="upper right")
    return figure

"""Line charts, as `--plot FILE` writes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from sparktopic import single_files
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike

_FORMATS = ("png", "svg", "pdf")
_PANEL_INCHES = (4.8, 3.6)
_COLUMNS = 2


@dataclass(frozen=True)
class Panel:
    """`lines` has each line's name, and its value at each `x`. `mark` is an x to point out."""

    x_label: str
    y_label: str
    x: Sequence[float]
    lines: Mapping[str, Sequence[float]]
    mark: float | None = None


def check_chart(target: PathLike, overwrite: bool) -> None:
    """Raise now what `write_chart` would raise about `target`."""
    _format(target)
    single_files.check_file(target, overwrite)


def write_chart(target: PathLike, title: str, panels: Sequence[Panel], overwrite: bool) -> None:
    """Draw the panels side by side. Names are drawn as they are, never as formulas."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns = min(len(panels), _COLUMNS)
    rows = -(-len(panels) // columns)
    width, height = _PANEL_INCHES
    style = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(style), single_files.writing(target, overwrite) as path:  # type: ignore[arg-type]
        figure = Figure((max(columns, 1.4) * width, rows * height + 0.5), layout="constrained")
        figure.suptitle(title)
        for place, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place)
            drawn = [axes.plot(panel.x, y, marker="o", ms=4)[0] for y in panel.lines.values()]
            axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
            axes.grid(alpha=0.25)
            if all(float(x).is_integer() for x in panel.x):
                axes.locator_params("x", integer=True)
            if panel.mark is not None:
                axes.axvline(panel.mark, color="grey", linestyle=":")
            if any(panel.lines):
                axes.legend(drawn, list(panel.lines), frameon=False)
        figure.savefig(path, format=_format(target), dpi=150)


def _format(target: PathLike) -> str:
    suffix = PurePath(target).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(
            f"The name {str(target)!r} does not say how to draw the chart. End it with .png, .svg "
            "or .pdf."
        )
    return suffix

"""A run as one HTML file that plays offline."""

from pathlib import Path

from amsel import narration
from amsel.run import Run
from amsel.ui import belief_figures, map_figures
from amsel.ui.server import PLOTLY_JS
from amsel.ui.shell.chart import to_json

HEIGHT = 520


def html(run: Run) -> str:
    run = run.but(view="plots")
    run.study.trace()  # once, for all frames
    frames = [_frame(run.head(count)) for count in range(run.count + 1)]
    before, middle, after = (
        (Path(__file__).parent / "film.html")
        .read_text(encoding="utf-8")
        .replace("/*FRAMES*/", "/*PLOTLY*/")
        .split("/*PLOTLY*/")
    )
    data = to_json(frames).replace("<", "\\u003c")
    return before + Path(PLOTLY_JS).read_text(encoding="utf-8") + middle + data + after


def _frame(run: Run) -> dict[str, object]:
    top = belief_figures.height(run)
    figures = [map_figures.world(run), belief_figures.probabilities(run), belief_figures.traces(run)]
    for figure, height in zip(figures, (HEIGHT, top, HEIGHT - top), strict=True):
        figure["layout"]["height"] = height
    return {"story": f"{narration.last_query(run)} {narration.verdict(run) or ''}", "figures": figures}

"""A run as one HTML file that plays offline."""

from pathlib import Path

from amsel.figures import beliefs, run_maps
from amsel.figures.style import PLOTLY_JS, to_json
from amsel.simulation import narration
from amsel.simulation.scene import Scene

HEIGHT = 520


def html(run: Scene) -> str:
    run = run.but(view="plots")
    run.study.trace()  # once, for all frames
    frames = [_frame(run.head(count)) for count in range(run.count + 1)]
    before, middle, after = (
        (Path(__file__).parent / "recording.html")
        .read_text(encoding="utf-8")
        .replace("/*FRAMES*/", "/*PLOTLY*/")
        .split("/*PLOTLY*/")
    )
    data = to_json(frames).replace("<", "\\u003c")
    return before + Path(PLOTLY_JS).read_text(encoding="utf-8") + middle + data + after


def _frame(run: Scene) -> dict[str, object]:
    top = beliefs.height(run)
    figures = [run_maps.world(run), beliefs.probabilities(run), beliefs.traces(run)]
    for figure, height in zip(figures, (HEIGHT, top, HEIGHT - top), strict=True):
        figure["layout"]["height"] = height
    return {"story": f"{narration.last_query(run)} {narration.verdict(run) or ''}", "figures": figures}

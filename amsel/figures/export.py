"""A run as one HTML file that plays offline."""

from pathlib import Path

from amsel.figures import beliefs, run_maps, style
from amsel.simulation import narration
from amsel.simulation.scene import Scene

HEIGHT = 520


def html(run: Scene) -> str:
    run = run.but(view="plots")
    run.study.trace()  # once, for all frames
    frames = [_frame(run.head(count)) for count in range(run.count + 1)]
    return style.page(Path(__file__).with_name("recording.html"), FRAMES=style.to_script(frames))


def _frame(run: Scene) -> dict[str, object]:
    top = beliefs.height(run)
    figures = [run_maps.world(run), beliefs.probabilities(run), beliefs.traces(run)]
    for figure, height in zip(figures, (HEIGHT, top, HEIGHT - top), strict=True):
        figure["layout"]["height"] = height
    return {"story": f"{narration.last_query(run)} {narration.verdict(run) or ''}", "figures": figures}

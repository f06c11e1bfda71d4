"""What a teacher adds to a run: words, and a choice of what students get. The guided tour makes such choices too."""

from dataclasses import dataclass

from amsel._util import checks

CONTROLS = {
    "click": "Choosing x by a click",
    "strategy": "The strategy and α",
    "truth": "Showing the truth",
    "draw": "New draw",
    "hypotheses": "Editing the hypotheses",
    "views": "Evidence, Why here? and Race (with all plots)",
}
PLOTS = {"objectives": "The objectives", "probabilities": "The probabilities", "trace": "The entropy trace"}

# What each stop of the guided tour shows and offers. A stop adds what it is about. Two ways to draw the
# hypotheses are the tour's alone: "apart", with a panel for each, and with a line at the "next query".
_FIRST = ("click", "draw")
_BELIEF = (*_FIRST, "truth", "probabilities")
_SCORE = (*_BELIEF, "objectives")
TOUR = (
    (*_FIRST, "apart"),
    (*_BELIEF, "next query"),
    _SCORE,
    (*_SCORE, "views"),
    (*_SCORE, "trace", "strategy"),
    (*_BELIEF, "strategy"),
    _BELIEF,
)


@dataclass(frozen=True)
class LessonPlan:
    """`offered` holds keys of CONTROLS and PLOTS."""

    title: str = ""
    question: str = ""
    answer: str = ""
    offered: tuple[str, ...] = ("click", "strategy", "truth", *PLOTS)

    def __post_init__(self) -> None:
        checks.text(self.title, "The title", 100)
        checks.text(self.question, "The question", 600)
        checks.text(self.answer, "The answer", 1000)
        checks.whole(len(self.offered), "The number of controls", 0, 100)
        for name in self.offered:
            checks.one_of(name, "control", CONTROLS | PLOTS)

    def offers(self, name: str) -> bool:
        """The other views show every number, so they need all the plots."""
        return name in self.offered and (name != "views" or set(PLOTS) <= set(self.offered))

"""The first words of "Your data", which follow what the user has done.

The fields for measurements stand below them, and must stay where they are. So what an entry can change is said in the
first line, which is short enough never to wrap, and the rest follows only the file and the settings.
"""

from amsel.advisor.campaign import Campaign
from amsel.advisor.conclusion import Conclusion
from amsel.tables.examples import EXAMPLES
from amsel.ui.shell import prose

AIMS = {
    "kernel": "which kernel family fits",
    "features": "which inputs matter",
    "formula": "which formula fits",
}


def show(now: Campaign, found: Conclusion | None) -> None:
    """Nothing is `found` while the settings do not fit the data."""
    sentences = _way_of_working(now) if found else ["The message below says what."]
    if not now.linkable:
        sentences.append("This browser keeps your data, perhaps only for a week.")
    prose.say(prose.markup("**{}**  \n{}", _standing(now, found), prose.explained(" ".join(sentences))))


def _standing(now: Campaign, found: Conclusion | None) -> str:
    if found is None:
        return "One thing to settle first."
    if not (now.upload or now.ranges):
        return "The example has reached a verdict." if found.winner else "Try it on an example."
    if found.winner:
        return "Your data give a verdict."
    if found.again:
        return "A value needs to be measured again."
    if now.replay:
        return "A replay of your table."
    if not now.study.available.any():
        return "No row of your table is left to measure."
    if found.stop:
        return "You can stop measuring."
    return "Where should you measure next?" if now.ranges else "What should you measure next?"


def _way_of_working(now: Campaign) -> list[str]:
    aim = f"to find out {AIMS[now.question]}"
    if now.ranges:
        return [f"amsel proposes points within your ranges, {aim}."]
    if now.replay:
        sentences = [f"Each Step reveals the target of one more row, {aim}."]
    elif now.study.available.any() or any(now.table.column(name).missing.any() for name in now.targets):
        sentences = [f"amsel picks among the rows whose target is empty, {aim}."]
    else:
        sentences = [f"All rows are used, {aim}.", "Only a row whose target is empty can be suggested."]
    if now.upload:
        return sentences
    return [EXAMPLES[now.example].about, *sentences, "Then upload your own table."]

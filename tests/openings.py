"""Holds a page's words against its figures, which are Plotly's JSON from the server or from a browser."""

import re


def _has_values(trace):
    rows = trace.get("z") or [trace.get("y", [])]
    return any(value is not None for row in rows for value in row)


def _named(pattern):
    return lambda trace: re.search(pattern, trace.get("name", ""))


def _is_ring(trace):
    return trace.get("marker", {}).get("symbol") == "circle-open"


# What some trace must be, if the words match.
PROMISES = {
    r"\bring": _is_ring,
    r"measure's pick": lambda trace: _is_ring(trace) and trace["chart"] == "ternaries",
    r"pool point": _named("unlabelled"),
    r"next arrival": _named("next arrival"),
    r"next query": _named("next query"),
    r"discard": _named("discarded"),
    r"utility": _named("utility"),
    r"learner is (least sure|unsure)": _named("utility|<b>Variance</b>"),
    r"disagree": _named("disagreement|last as"),
    r"shad(ed|ing)": _named("disagreement"),
    r"committee": _named("committee"),
    r"specific": _named("specific"),
    r"networks": _named("networks"),
    r"will fall most": _named("fall in|rise in|singular"),
    r"ellipse": _named("ellipse|Cramér-Rao"),
    r"\bband\b": lambda trace: trace.get("fill") == "toself",
    r"surrogate": _named("surrogate"),
    r"acquisition function": _named("improvement|^ei$"),
    r"\bstars?\b": lambda trace: trace.get("marker", {}).get("symbol") == "star",
}


def promises(words):
    return [pattern for pattern in PROMISES if re.search(pattern, words, re.IGNORECASE)]


def broken_promises(words, figures):
    """`figures` are by their chart's key."""
    drawn = [
        trace | {"chart": key}
        for key, figure in figures.items()
        for trace in figure["data"]
        if _has_values(trace)
    ]
    return [pattern for pattern in promises(words) if not any(map(PROMISES[pattern], drawn))]


def _shows_something(trace):
    """A lone point, or bars of no height, do not fill a frame."""
    if trace["type"] == "bar":
        return any(trace["x" if trace.get("orientation") == "h" else "y"])
    return _has_values(trace) and ("z" in trace or len(trace["y"]) > 1)


def empty_frames(figures):
    """The y axes that are drawn around nothing."""
    empty = []
    for key, figure in figures.items():
        filled = {trace.get("yaxis", "y") for trace in figure["data"] if _shows_something(trace)}
        for name, axis in figure["layout"].items():
            if (
                name.startswith("yaxis")
                and axis.get("visible", True)
                and name.replace("axis", "") not in filled
            ):
                empty.append(f"{key} {name}")
    return empty

"""Part 1 of Repický's lecture (2017): uncertainty sampling, disagreement and optimal design."""

# Each family's strengths and weaknesses.
FAMILIES = {
    "Uncertainty sampling": (
        "It is simple and quick, and needs only a learner that gives probabilities.",
        "It trusts one model fitted to few labels, and never asks where that model is sure but wrong.",
    ),
    "Disagreement": (
        "It works with any learner, explores wherever a consistent hypothesis could differ, and has some guarantees.",
        "It must keep or train many hypotheses, suffers from label noise, and does not aim at the error itself.",
    ),
    "Variance reduction and optimal design": (
        "It aims at the error that matters, and does well in practice.",
        "It costs most to compute and to derive, and believes the model's form.",
    ),
}

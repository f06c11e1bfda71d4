"""The formulas behind every page, from the catalogues."""

import streamlit as st

from amsel._util.words import percent
from amsel.figures.glossary import TERMS, by_purpose
from amsel.figures.run_curves import curves
from amsel.lecture.classic import FAMILIES, design, disagreement, uncertainty
from amsel.lecture.optimize import acquisition, evolution
from amsel.simulation.kernel_types import KERNELS
from amsel.simulation.scene import Scene
from amsel.strategies import STRATEGIES
from amsel.ui.lecture import reference
from amsel.ui.shell import frame, prose
from amsel.ui.shell.chart import chart


def main() -> None:
    with st.container(horizontal_alignment="center"), st.container(width=900):
        st.header("Method")
        st.subheader("The idea")
        st.markdown(
            "Several **hypotheses** could explain your data, and each measurement is costly. Where they predict the "
            "same, a measurement teaches nothing about which is right. So measure where they disagree, give more "
            "belief to those that expected the result, and repeat."
        )
        before = Scene.of().but(show_truth=False, show_objectives=False, view="race")
        for column, run, words in zip(
            st.columns(2),
            (before, before.after(3)),
            ("Two points fit both", "Three chosen queries decide"),
            strict=True,
        ):
            with column:
                belief = ", ".join(
                    f"“{name}” has {percent(p)}"
                    for name, p in zip(run.problem.names, run.study.probabilities, strict=True)
                )
                prose.caption(f"{words}: {belief}. The first is solid, and the second dashed.")
                chart(curves(run.but(show_objectives=False)), f"idea-{run.count}", words, 220, fixed=True)
        st.markdown(
            "Queries can come about in three ways. From a **pool**, you pick among candidates that already exist, "
            "such as a table's rows. In a **stream**, candidates arrive one by one, and you measure or pass each. "
            "By **synthesis**, you make up any input that you like, as when you set a temperature."
        )
        st.subheader("Active model selection")
        st.markdown(
            "Each of $M$ hypotheses $m$ is a Gaussian process or a formula. The **belief** $w$ gives each a "
            "probability given the data $D$, by Bayes' "
            "rule. At a candidate $x$, hypothesis $m$ predicts the noisy answer as $q_m(y)$. A **strategy** "
            "scores every candidate, and the highest score is measured next. Scores are in nats."
        )
        st.latex(
            r"w_m \propto p(m)\, p(D \mid m), \qquad q = \sum_m w_m q_m, \qquad \bar q = \frac1M \sum_m q_m"
        )
        st.markdown("#### Strategies")
        for purpose, group in by_purpose(STRATEGIES).items():
            st.markdown(f"##### {purpose}")
            reference.entries(group)
        st.markdown("#### Occam's razor")
        st.markdown(
            "A hypothesis's log evidence is its **fit** less its **complexity**. The fit is the log likelihood, "
            r"averaged over the posterior of its curves $\theta$. The complexity is how far the data had to move that "
            "posterior from the prior. Of two hypotheses that fit alike, the one with less freedom wins."
        )
        st.latex(
            r"\log p(D \mid m) = \mathrm{E}_{\theta \mid D}[\log p(D \mid \theta)] "
            r"- \mathrm{KL}\big(p(\theta \mid D) \,\|\, p(\theta)\big)"
        )
        st.markdown("#### What replicates")
        st.markdown(
            "The paper reports that the entropy objective gets stuck on a wrong belief and that MaxCE beats it. "
            "With the equations as written, entropy does not get stuck, and the two do about equally well. The "
            "equal-weights variants reproduce what the paper describes; whether its authors computed them is unknown."
        )
        st.subheader("Classic active learning")
        st.markdown(
            r"$\mathcal L$ is the labelled set, $\mathcal U$ the unlabelled pool, and $\mathcal V$ the hypotheses that "
            r"fit all labels. $\hat y_1$ and $\hat y_2$ are the two likeliest classes. Of a committee's $C$ members, "
            r"$V(y)$ vote for $y$."
        )
        catalogues = (uncertainty.METHODS, disagreement.METHODS, design.METHODS)
        for (title, (good, bad)), catalogue in zip(FAMILIES.items(), catalogues, strict=True):
            st.markdown(f"#### {title}")
            st.markdown(f"**Good:** {good}  \n**Bad:** {bad}")
            reference.entries(catalogue)
        st.subheader("Bayesian optimisation")
        st.markdown(
            "$f^*$ is the best value so far. Both improvements are averaged under the belief over kernel families."
        )
        reference.entries(acquisition.METHODS)
        st.subheader("Surrogate-assisted evolution")
        reference.entries(evolution.METHODS)
        st.subheader("Kernels")
        st.markdown(
            "With $r = \\|x - x'\\|$. Each is multiplied by the amplitude squared.\n\n"
            + "\n".join(f"- **{kernel.title}:** ${kernel.formula}$" for kernel in KERNELS.values())
        )
        st.subheader("Terms")
        prose.notes(list(TERMS.values()), most=len(TERMS))
        st.subheader("Sources")
        st.markdown(
            "- J. Kulick, R. Lieck and M. Toussaint (2014). *Active Learning of Hyperparameters: An Expected Cross "
            "Entropy Criterion for Active Model Selection.*\n"
            "- J. Repický (2017). *Active Learning in Regression Tasks.* Lecture, Charles University, Prague."
        )


frame.show(main)

"""A study of one's own data as one HTML file, which needs no network."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from amsel.advisor import account, advice, conclusion, effects
from amsel.advisor.campaign import Campaign
from amsel.advisor.estimates import parameter_rows
from amsel.advisor.setup import QUESTIONS
from amsel.figures import checks, measurements, style
from amsel.figures.style import Figure

MOST_LISTED = 100  # of the things set aside


def html(campaign: Campaign) -> str:
    figures: list[Figure] = []

    def plots(*shown: Figure) -> str:
        figures.extend(shown)
        return '<div class="plots">' + '<div class="plot"></div>' * len(shown) + "</div>"

    found, batch, aside = (
        conclusion.conclude(campaign),
        advice.proposals(campaign),
        account.set_aside(campaign),
    )
    title = f"{QUESTIONS[campaign.question]} {campaign.measured.name}, from {campaign.source_name}"
    parts = [
        f"<h1>{escape(title)}</h1><p><strong>{escape(found.headline)}</strong> {escape(' '.join(found.details))}</p>",
        _list([*account.suspects(campaign).values(), *account.treatment(campaign)]),
        plots(
            measurements.probabilities(campaign),
            measurements.predictions(campaign, measurements.first_shown(campaign), batch),
        ),
    ]
    if estimated := parameter_rows(campaign.study):
        parts += [
            "<h2>The formulas and their parameters</h2>",
            _list(account.formulas(campaign)),
            _table(estimated),
        ]
    if not campaign.study.in_initial_design:
        each, misses = effects.effects(campaign), effects.residuals(campaign)
        if each:
            parts += [
                "<h2>How much each input matters</h2>",
                _table([account.effect_row(campaign, effect) for effect in each]),
                plots(*(checks.effect(campaign, effect, each) for effect in each)),
            ]
        parts += [
            "<h2>How well it predicts</h2>",
            plots(checks.against_measured(campaign, misses), checks.residuals(campaign, misses)),
        ]
    rows = [
        ("" if each.row is None else f"{account.row_name(campaign, each.row)}: ")
        + account.where(campaign, each)
        for each in batch
    ]
    if len(aside) > MOST_LISTED:
        aside = [*aside[:MOST_LISTED], f"… and {len(aside) - MOST_LISTED:,} more"]
    parts += [
        f"<h2>{'To go on, measure' if found.stop else 'Measure next'}</h2>{_list(rows or ['No row is left.'])}",
        f"<h2>The data as read</h2><p>{escape(account.reading(campaign))}</p>{_list(aside)}",
        f"<h2>Method</h2><p>{escape(account.method(campaign))}</p>",
    ]
    return style.page(
        Path(__file__).with_name("report.html"),
        TITLE=escape(title),
        BODY="\n".join(parts),
        FIGURES=style.to_script(figures),
    )


def _list(items: Sequence[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"


def _table(rows: Sequence[Mapping[str, str]]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    body = "".join(
        "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row.values()) + "</tr>" for row in rows
    )
    return f"<table><tr>{head}</tr>{body}</table>"

"""What a replay has saved against revealing the rows in random order."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binom

from amsel import belief
from amsel._util import keyed, progress
from amsel._util.words import counted
from amsel.advisor.campaign import Campaign
from amsel.study import Study

ORDERS = 20
REACH = 4  # a random order is followed for this many times the replay's rows


@dataclass(frozen=True, eq=False)
class Gain:
    """The measurements that the replay, and each random order, needed to get down to the replay's present entropy.
    One that had not within `most` counts as infinity."""

    entropy: float
    own: int
    at_random: np.ndarray
    most: int

    def __str__(self) -> str:
        # The median's 95% interval, from order statistics.
        needed, rank = np.sort(self.at_random), int(binom.ppf(0.025, len(self.at_random), 0.5))
        low, middle, high = needed[[rank - 1, (len(needed) - 1) // 2, -rank]]

        def gain(count: float) -> str:
            return f"{count - self.own:+.0f}" if count <= self.most else f"over {self.most - self.own:+}"

        return (
            f"The replay reached an entropy of {self.entropy:.2f} nats with {counted(self.own, 'measurement')}. Of "
            f"{len(needed)} random orders the median needed {gain(middle)} (95% interval: {gain(low)} to "
            f"{gain(high)}); a plus is what the replay saved."
        )


def at_random(campaign: Campaign, count: int, order: int = 0) -> Study:
    """The study of `count` rows in a random order, on the campaign's present scales."""
    y, scale = campaign.data.y, campaign.scaling.target
    usable = ~np.isnan(y) & ((y > 0) | ((y == 0) & (scale.zero > 0)) | (not scale.is_log))
    positions = np.setdiff1d(np.flatnonzero(usable), campaign.slips).astype(int)
    rng = np.random.default_rng([campaign.seed, order, keyed.ORDER])
    return campaign.observed(rng.permutation(positions)[:count].tolist())


def over_random(campaign: Campaign) -> Gain:
    """Both sides are looked at after the same numbers of rows, each about a fifth more than the last."""
    study, count = campaign.study, len(campaign.study.y)
    most = min(
        REACH * count, int((~np.isnan(campaign.data.y)).sum()) - len(campaign.slips), campaign.most_labels
    )
    ladder = sorted({most, *(min(round(count * 1.2**power), most) for power in range(-30, 9))} - {0})

    def needed(each: Study) -> float:
        reached = (
            n
            for n in ladder
            if n <= len(each.y) and belief.entropy(each.trace([n])[0]) <= study.entropy + 1e-9
        )
        with progress.listening(lambda *_: None):
            return next(reached, np.inf)

    counts = []
    for order in range(ORDERS):
        progress.report("Trying random orders", order / ORDERS)
        counts.append(needed(at_random(campaign, most, order)))
    return Gain(study.entropy, int(needed(study)), np.array(counts), most)

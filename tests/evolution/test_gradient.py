import numpy as np
import pytest
from evolution.synthetic import bounds_for, chosen_antecedents, random_data
from scipy.optimize import minimize
from scipy.special import logsumexp

from evocoref.errors import EvocorefError
from evocoref.evolution import evaluate, fit_gradient
from evocoref.voting.ballots import NONE, snap

DATA = random_data(documents=30)
BOUNDS = bounds_for(DATA)


def dense_votes(columns, rows, genes):
    votes = np.zeros((rows, genes))
    for column in columns:
        votes[np.arange(rows), column.genes[column.codes]] += column.values[column.codes]
    return votes


def plain_loss(data, anchor, l2, temperature, importance, false_new, false_link, wrong_link):
    ballots, answers = data
    votes = dense_votes(ballots.links, len(ballots.antecedents), len(ballots.genes))
    alone = dense_votes(ballots.alone, ballots.mention_count, len(ballots.genes))
    mentions = np.arange(ballots.mention_count)
    rows = np.zeros((len(mentions), np.diff(ballots.offsets).max() + 1, votes.shape[1]))
    fixed, right = np.full(rows.shape[:2], -np.inf), np.zeros(rows.shape[:2], bool)
    for mention, first, end in zip(mentions, ballots.offsets, ballots.offsets[1:], strict=False):
        chain, count = answers.chains[mention], end - first + 1
        links = (answers.chains[ballots.antecedents[first:end]] == chain) & (chain != NONE)
        rows[mention, :count] = [alone[mention], *votes[first:end]]
        right[mention, :count] = [not links.any(), *links]
        fixed[mention, 1:count] = ~links * (wrong_link if links.any() else false_link)
        fixed[mention, 0] = temperature * ballots.threshold + false_new * links.any()

    def loss(weights):
        logits = temperature * rows @ weights + fixed
        surprise = logsumexp(logits, axis=1) - logsumexp(np.where(right, logits, -np.inf), axis=1)
        return importance @ surprise + l2 / 2 * np.square(weights - anchor).sum()

    return loss


def test_the_fit_is_the_minimum_of_the_stated_loss():
    data = random_data(seed=2, genes=10)
    bounds, rng = bounds_for(data), np.random.default_rng(0)
    start, importance = snap(rng.uniform(*bounds)), rng.integers(0, 3, data.ballots.mention_count)
    costs = {"false_new": 0.5, "false_link": 1.5, "wrong_link": 0.25}
    loss = plain_loss(data, start, 20, 3, importance, **costs)
    expected = minimize(loss, start, bounds=np.transpose(bounds)).x
    found = fit_gradient(
        data, *bounds, start=start, l2=20, temperature=3, mention_weights=importance, **costs
    )
    np.testing.assert_allclose(found, expected, atol=0.003)


def test_the_fit_beats_random_weights_within_bounds_with_any_jobs():
    weights = fit_gradient(DATA, *BOUNDS)
    assert (BOUNDS[0] <= weights).all() and (weights <= BOUNDS[1]).all()
    assert weights.tolist() == snap(weights).tolist() == fit_gradient(DATA, *BOUNDS, jobs=3).tolist()
    drawn = np.random.default_rng(0).uniform(*BOUNDS, (50, len(weights)))
    assert evaluate(DATA, weights, "accuracy")[0] > evaluate(DATA, drawn, "accuracy").max()


def test_costs_trade_missed_links_against_false_ones():
    shy, plain, eager = (
        np.count_nonzero(chosen_antecedents(DATA.ballots, fit_gradient(DATA, *BOUNDS, **costs)) != NONE)
        for costs in ({"false_link": 2}, {}, {"false_new": 2})
    )
    assert shy < plain < eager


def test_without_evidence_the_start_stays():
    start = snap(np.random.default_rng(0).uniform(*BOUNDS))
    assert fit_gradient(random_data(mentions=0), *BOUNDS, start=start).tolist() == start.tolist()


@pytest.mark.parametrize("options", [{"l2": -1}, {"temperature": 0}, {"mention_weights": np.ones(3)}])
def test_bad_options_are_refused(options):
    with pytest.raises(EvocorefError, match=next(iter(options))):
        fit_gradient(DATA, *BOUNDS, **options)

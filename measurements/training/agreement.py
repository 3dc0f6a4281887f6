"""Statistics of the agreement between measured and reference angles."""

from collections.abc import Mapping, Sequence
from typing import Any

import mpmath
import numpy as np

from measurements.spine.geometry import Floats


def mean_with_interval(values: Floats) -> dict[str, Any]:
    """The mean, with a 95% bootstrap interval."""
    means = np.random.default_rng(0).choice(values, (2000, len(values))).mean(1)
    return {"mean": float(values.mean()), "ci95": np.percentile(means, [2.5, 97.5]).tolist()}


def icc(ratings: Floats) -> float:
    """ICC(2,1) of Shrout and Fleiss, for (films, raters): absolute agreement of single ratings."""
    films, raters = ratings.shape
    between_films, between_raters = raters * ratings.mean(1).var(ddof=1), films * ratings.mean(0).var(ddof=1)
    residuals = ratings - ratings.mean(1, keepdims=True) - ratings.mean(0) + ratings.mean()
    error = np.square(residuals).sum() / ((films - 1) * (raters - 1))
    return float(
        (between_films - error) / (between_films + (raters - 1) * error + raters * (between_raters - error) / films)
    )


def coefficient_of_variation_percent(measured: Floats, reference: Floats) -> float:
    """The within-film standard deviation over the mean angle."""
    return float(100 * np.sqrt(np.square(measured - reference).mean() / 2) / np.mean([measured, reference]))


def bland_altman(errors: Floats) -> dict[str, Any]:
    bias, spread = float(errors.mean()), 1.96 * float(errors.std(ddof=1))
    return {"bias": bias, "limits_of_agreement": [bias - spread, bias + spread]}


def _f_tail(ratio: float, freedom_above: float, freedom_below: float) -> float:
    """The chance of so large an F. SciPy has this and both tests, but would be a sixth of the plain install."""
    limit = freedom_below / (freedom_below + freedom_above * ratio)
    return float(mpmath.betainc(freedom_below / 2, freedom_above / 2, 0, limit, regularized=True))


def _welch_p_value(groups: Sequence[Floats]) -> float:
    sizes = np.array([len(group) for group in groups])
    variances = np.array([group.var(ddof=1) for group in groups]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return _f_tail((groups[0].mean() - groups[1].mean()) ** 2 / variances.sum(), 1, freedom)


def _anova_p_value(groups: Sequence[Floats]) -> float:
    every = np.concatenate(groups)
    between = sum(len(group) * (group.mean() - every.mean()) ** 2 for group in groups)
    within = sum(len(group) * group.var() for group in groups)
    freedom_between, freedom_within = len(groups) - 1, len(every) - len(groups)
    return _f_tail((between / freedom_between) / (within / freedom_within), freedom_between, freedom_within)


def compare_groups(groups: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """Each group's mean error, with Welch's t-test for two groups and one-way ANOVA for more."""
    testable = [np.array(errors, float) for errors in groups.values() if len(errors) >= 2]
    has_spread = any(errors.var() > 0 for errors in testable)
    test, p_value = None, None
    if has_spread and len(testable) == 2:
        test, p_value = "t-test", _welch_p_value(testable)
    elif has_spread and len(testable) > 2:
        test, p_value = "ANOVA", _anova_p_value(testable)
    summary = {
        name: {"films": len(errors), "mean_absolute_error": float(np.mean(errors))} for name, errors in groups.items()
    }
    return {"groups": summary, "test": test, "p_value": p_value}


def smape_percent(measured: Floats, reference: Floats) -> float:
    """The AASCE challenge's, for (films, 3) angles."""
    return float(100 * np.mean(np.abs(measured - reference).sum(1) / (measured + reference).sum(1)))

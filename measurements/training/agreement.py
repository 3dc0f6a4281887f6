"""Statistics of the agreement between measured and reference angles."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from measurements.spine.geometry import Floats


def mean_with_interval(values: Floats) -> dict[str, Any]:
    """The mean, with a 95% bootstrap interval."""
    bootstrap = stats.bootstrap((values,), np.mean, n_resamples=2000, method="percentile", random_state=0)
    return {"mean": float(values.mean()), "ci95": [float(limit) for limit in bootstrap.confidence_interval]}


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


def compare_groups(groups: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """Each group's mean error, with Welch's t-test for two groups and one-way ANOVA for more."""
    testable = [errors for errors in groups.values() if len(errors) >= 2]
    test, p_value = None, None
    if len(testable) == 2:
        test, p_value = "t-test", float(stats.ttest_ind(*testable, equal_var=False).pvalue)
    elif len(testable) > 2:
        test, p_value = "ANOVA", float(stats.f_oneway(*testable).pvalue)
    summary = {
        name: {"films": len(errors), "mean_absolute_error": float(np.mean(errors))} for name, errors in groups.items()
    }
    return {
        "groups": summary,
        "test": test,
        "p_value": p_value if p_value is not None and np.isfinite(p_value) else None,
    }


def smape_percent(measured: Floats, reference: Floats) -> float:
    """The AASCE challenge's, for (films, 3) angles."""
    return float(100 * np.mean(np.abs(measured - reference).sum(1) / (measured + reference).sum(1)))

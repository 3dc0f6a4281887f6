import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from measurements.cli import main
from measurements.training import agreement


def test_icc_of_shrout_and_fleiss_example():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float)
    assert agreement.icc(ratings) == pytest.approx(0.29, abs=0.005)


def test_statistics_worked_by_hand():
    assert agreement.smape_percent(np.array([[30.0, 10, 0]]), np.array([[20.0, 20, 20]])) == 40
    assert agreement.bland_altman(np.array([1.0, 2, 3])) == {
        "bias": 2,
        "limits_of_agreement": pytest.approx([0.04, 3.96]),
    }
    assert agreement.coefficient_of_variation_percent(np.array([21.0, 19]), np.array([19.0, 21])) == pytest.approx(
        100 * 2**0.5 / 20
    )


def test_groups_are_compared_as_scipy_compares_them():
    a, b, c = [1.0, 2.5, 2, 4], [3.0, 5, 4.5, 9, 6], [2.0, 2.2, 7]
    welch, anova = stats.ttest_ind(a, b, equal_var=False), stats.f_oneway(a, b, c)
    assert agreement.compare_groups({"a": a, "b": b})["p_value"] == pytest.approx(welch.pvalue)
    assert agreement.compare_groups({"a": a, "b": b, "c": c})["p_value"] == pytest.approx(anova.pvalue)


def test_the_report(labelled_set, tmp_path):
    CliRunner().invoke(main, ["evaluate", str(labelled_set), "--out", str(tmp_path)], catch_exceptions=False)
    report = json.loads((tmp_path / "evaluation.json").read_text())
    low, high = report["mean_absolute_error"]["ci95"]
    assert low < report["mean_absolute_error"]["mean"] < high < 2.5 and report["icc"] > 0.98
    assert np.sum(report["severity"]["reference_by_measured"]) == report["films"] == 12
    tests = {factor: comparison["test"] for factor, comparison in report["subgroups"].items()}
    assert tests == {
        "implants": None,
        "sex": "t-test",
        "age": "ANOVA",
        "bmi": "ANOVA",
        "severity": "ANOVA",
        "image_type": None,
        "set": None,
    }
    assert report["parameters"]["t1_tilt"]["mean_absolute_error"] < 2
    assert report["parameters"]["t1_l5_lean"]["mean_absolute_error"] < 0.4
    assert "Bland-Altman" in (tmp_path / "evaluation.html").read_text()

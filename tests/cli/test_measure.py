import json

import pytest
from click.testing import CliRunner
from PIL import Image

from measurements.cli import COMMANDS, main
from tests.films import dicom, encoded, phantom, png


@pytest.fixture
def files(tmp_path):
    contents = {
        "a.dcm": dicom(30),
        "letter.dcm": b"Dear colleague",
        "[bold]a.png": png(20),
        "blank.png": encoded(phantom(30)[0] * 0),
        "a.png": png(25),
    }
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    return [str(tmp_path / name) for name in (*contents, "missing.dcm")]


def test_one_json_line_for_each_file_in_order(files, tmp_path):
    result = CliRunner().invoke(
        main, ["measure", "--json", "--overlay", str(tmp_path / "out"), *files], catch_exceptions=False
    )
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["file"] for line in lines] == files
    assert [line["status"] for line in lines] == [
        "measured",
        "unreadable",
        "measured",
        "refused",
        "measured",
        "unreadable",
    ]
    assert all((line["major_angle"] is None) == bool(line["message"]) for line in lines)
    assert (lines[0]["curves"][0]["side"], lines[2]["curves"][0]["side"]) == ("right", None)
    assert set(lines[0]["vertebrae"][0]) == {"level", "corners", "confidence"}
    assert [Image.open(path).mode for path in (tmp_path / "out").iterdir()] == ["RGB"] * 3


def test_json_gives_each_curves_doubt_and_the_parameters_that_can_be_had(tmp_path):
    (tmp_path / "scaled.dcm").write_bytes(dicom(30, ImagerPixelSpacing=[0.4, 0.4]))
    (tmp_path / "plain.png").write_bytes(png(30))
    result = CliRunner().invoke(main, ["measure", "--json", str(tmp_path / "scaled.dcm"), str(tmp_path / "plain.png")])
    scaled, plain = map(json.loads, result.stdout.splitlines())
    assert (scaled["curves"][0]["doubt"], scaled["curves"][0]["may_be_cut_short"]) == ("", False)
    values = {value["code"]: value for value in scaled["parameters"]}
    assert values["t1_tilt"] == {"code": "t1_tilt", "value": pytest.approx(-11, abs=2.5), "unit": "deg"}
    assert (values["apical_translation"]["scale"], values["apical_translation"]["curve"]) == ("imager_pixel_spacing", 0)
    assert [value["code"] for value in plain["parameters"]] == ["t1_tilt", "t1_l5_lean"]


def test_the_table(files):
    output = CliRunner().invoke(main, ["measure", *files], env={"COLUMNS": "250"}, catch_exceptions=False).stdout
    assert all(
        words in output
        for words in ("Right thoracic T", "[bold]a.png", "The image is blank", "Not a cleared medical device")
    )


def test_weights_that_are_not_weights(files):
    result = CliRunner().invoke(main, ["measure", "--weights", files[1], files[0]])
    assert result.exit_code == 1 and "does not hold weights" in result.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert CliRunner().invoke(main, [command, "--help"], catch_exceptions=False).stdout.startswith("Usage:")

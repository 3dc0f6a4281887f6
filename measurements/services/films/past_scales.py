"""Giving films that were measured before scales were kept the scale in their header. An upgrade owes these jobs."""

from dataclasses import asdict

from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import read_header, upright_size
from measurements.models import Patient, Radiograph
from measurements.services.background import jobs
from measurements.services.films import measuring, versions
from measurements.services.writing import writing


@jobs.kind("read_scale", jobs.Lane.FILMS, attempts=measuring.ATTEMPTS, can_wait=True)
def read_scale(run: jobs.Run) -> None:
    stored = Radiograph.objects.filter(pk=run.subject)
    name = stored.values_list("original", flat=True).first()
    if not name:
        return
    try:
        with measuring.stored_copy(run, name) as file:
            header = read_header(file)
    except UnreadableFilm:
        return
    with writing():
        film = stored.first()
        if film is None or header.calibration is None:
            return
        for version in film.measurements.filter(calibration__isnull=True):
            # The scale is of the pixels as they are read today.
            if (version.width_px, version.height_px) == upright_size(header, version.quarter_turns):
                version.amend(calibration=asdict(header.calibration))
        versions.touch(film, None)
        Patient.objects.filter(pk=film.study.patient_id).update(evaluated_on=None)

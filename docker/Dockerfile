FROM python:3.11-slim-bookworm

# "s3" for a film store in S3, "train" for a worker with a GPU (5 GB more), or "s3,train".
ARG EXTRAS=""

COPY pyproject.toml README.md LICENSE /source/
COPY cobbtrack /source/cobbtrack
COPY measurements /source/measurements
COPY templates /source/templates
# Only the modules that a check imports are compiled, which saves about 100 MB.
RUN pip install --no-cache-dir --no-compile "/source${EXTRAS:+[$EXTRAS]}" \
    && COBBTRACK_DATA_DIR=/source/data python -m django check --settings cobbtrack.settings \
    && rm -r /source \
    && useradd --create-home --uid 10001 cobbtrack \
    && install --directory --owner cobbtrack --mode 700 /data

USER cobbtrack
WORKDIR /home/cobbtrack
ENV COBBTRACK_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000 11112
CMD ["cobbtrack", "web", "--host", "0.0.0.0", "--port", "8000"]

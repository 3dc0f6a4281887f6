FROM python:3.11-slim-bookworm

# For a GPU worker, build with the index of a CUDA release of torch instead.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch torchvision

COPY pyproject.toml README.md LICENSE /source/
COPY cobbtrack /source/cobbtrack
COPY measurements /source/measurements
COPY templates /source/templates
RUN pip install --no-cache-dir /source \
    && rm -r /source \
    && useradd --create-home --uid 10001 cobbtrack \
    && install --directory --owner cobbtrack --mode 700 /data

USER cobbtrack
WORKDIR /home/cobbtrack
ENV COBBTRACK_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000 11112
CMD ["cobbtrack", "web", "--host", "0.0.0.0", "--port", "8000"]

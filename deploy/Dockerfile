# Build from the repository's root: docker build -f deploy/Dockerfile -t citewell .
FROM python:3.11-slim-bookworm AS build
ENV PATH=/opt/citewell/bin:$PATH
RUN python -m venv /opt/citewell
WORKDIR /source
COPY constraints.txt .
# PyPI's torch would bring gigabytes of CUDA libraries.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN --mount=type=cache,target=/root/.cache/pip \
    pip install --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX" torch
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    pip install --constraint constraints.txt ".[tracing]"
# With the models inside, a new replica starts without a download. MODELS=--multilingual adds that preset's.
ARG MODELS=
RUN --mount=type=cache,target=/root/.cache/huggingface \
    CITEWELL_CACHE=/cache citewell prepare --models-only ${MODELS:+"$MODELS"}

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home citewell \
    && install -d -o citewell -g citewell /var/lib/citewell /var/cache/citewell
COPY --from=build /opt/citewell /opt/citewell
COPY --from=build --chown=10001:10001 /cache/models /var/cache/citewell/models
# Only the home, the cache and /tmp are written to, so the root file system can be read-only.
ENV PATH=/opt/citewell/bin:$PATH \
    CITEWELL_HOME=/var/lib/citewell \
    CITEWELL_CACHE=/var/cache/citewell \
    CITEWELL_ENVIRONMENT=production \
    HF_HOME=/var/cache/citewell/huggingface
# A number, since Kubernetes cannot tell from a name that it is not root.
USER 10001
VOLUME ["/var/lib/citewell", "/var/cache/citewell"]
EXPOSE 8000
# A long migration, or the download of a chosen model, comes before the port opens.
HEALTHCHECK --start-period=20m --interval=10s --timeout=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/api/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["citewell"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

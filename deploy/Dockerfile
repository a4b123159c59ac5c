# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/citewell/bin:$PATH
RUN python -m venv /opt/citewell
WORKDIR /source
COPY constraints.txt .
# PyPI's torch would bring gigabytes of CUDA libraries.
RUN pip install --constraint constraints.txt --no-deps --index-url https://download.pytorch.org/whl/cpu torch
COPY . .
RUN pip install --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home citewell \
    && install -d -o citewell -g citewell /var/lib/citewell /var/cache/citewell
COPY --from=build /opt/citewell /opt/citewell
ENV PATH=/opt/citewell/bin:$PATH CITEWELL_HOME=/var/lib/citewell CITEWELL_CACHE=/var/cache/citewell
ENV CITEWELL_ENVIRONMENT=production
USER citewell
VOLUME ["/var/lib/citewell", "/var/cache/citewell"]
EXPOSE 8000
# The first start downloads and converts the models.
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/api/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["citewell"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/knuckleid \
    && /opt/knuckleid/bin/pip install --no-cache-dir -c constraints.txt ".[postgres]"

FROM ${BASE}
COPY --from=build /opt/knuckleid /opt/knuckleid
RUN install -d -o 10001 -g 10001 -m 700 /data /var/cache/knuckleid
# Numba keeps the compiled kernels in its cache folder or, if that is read-only, under HOME.
ENV PATH=/opt/knuckleid/bin:$PATH \
    KNUCKLEID_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/var/cache/knuckleid \
    HOME=/data
USER 10001:10001
WORKDIR /data
# Compiles them for the builder's processor. On another, the first start compiles them again.
RUN knuckleid demo
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=90s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["knuckleid"]
CMD ["serve", "--host", "0.0.0.0"]

FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1
WORKDIR /src
COPY pyproject.toml README.md ./
COPY calibration calibration
COPY vision_scorer vision_scorer
RUN python -m pip install --quiet --no-cache-dir --disable-pip-version-check .

# Matches and the access token are kept in /data. It is the only thing that the server's user owns.
ENV CROKINOLE_DATA=/data
RUN install -d -m 700 -o 10001 -g 10001 /data
VOLUME /data
WORKDIR /srv
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["crokinole", "serve", "--host", "0.0.0.0", "--port", "8000"]

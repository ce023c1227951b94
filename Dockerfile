FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/var/cache/stabcore \
    STABCORE_DATA_DIR=/var/lib/stabcore

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.txt /src \
    && useradd --create-home --uid 10001 stabcore \
    && install --directory --owner stabcore --mode 700 $NUMBA_CACHE_DIR $STABCORE_DATA_DIR

USER 10001
WORKDIR /home/stabcore
# Compile the kernels now. On another kind of processor they are compiled again at the start.
RUN python -c "from stabcore.engine.warmup import warm_up; warm_up()"

EXPOSE 8000
ENTRYPOINT ["stabcore"]
CMD ["serve", "--host", "0.0.0.0"]

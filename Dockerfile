FROM python:3.11-slim

ENV MIR_HOME=/data NUMBA_CACHE_DIR=/data/kernels PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-deps --requirement requirements.txt
COPY . .
RUN pip install --no-deps . \
    && useradd --uid 10001 --create-home mir \
    && install --directory --owner mir --group mir --mode 700 /data

USER mir
WORKDIR /home/mir
VOLUME /data
EXPOSE 8000
CMD ["mir", "web", "--host", "0.0.0.0"]

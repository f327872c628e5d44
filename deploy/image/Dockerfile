# From the repository's root: docker build -f deploy/image/Dockerfile -t fner .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/fner && /opt/fner/bin/pip install --no-cache-dir --constraint /source/requirements.lock /source

FROM python:3.12-slim
COPY --from=build /opt/fner /opt/fner
COPY --chmod=755 deploy/image/entrypoint.sh /usr/local/bin/entrypoint
# Compiled kernels are reused only on the CPU that they name, so name a family and not the builder's own.
# For Arm, or x86 without AVX2, build with --build-arg CPU=generic.
ARG CPU=x86-64-v3
ENV PATH=/opt/fner/bin:$PATH \
    NUMBA_CPU_NAME=$CPU \
    NUMBA_CPU_FEATURES="" \
    NUMBA_CACHE_DIR=/tmp/kernels \
    OPENBLAS_NUM_THREADS=1 \
    FNER_HTTP_HOST=0.0.0.0
RUN NUMBA_CACHE_DIR=/opt/kernels fner-worker compile && chmod -R a+rX /opt/kernels
USER 10001:10001
EXPOSE 9464
ENTRYPOINT ["entrypoint"]
CMD ["fner-worker", "run"]

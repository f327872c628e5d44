#!/bin/sh
# Numba reads compiled kernels only from a folder that it can also write to, and the image's own may be read-only.
cp -R "${KERNELS:-/opt/kernels}/." "$NUMBA_CACHE_DIR" 2>/dev/null ||
    echo "Cannot write to $NUMBA_CACHE_DIR, so the kernels are compiled afresh. Mount a tmpfs on /tmp to start sooner." >&2
exec "$@"

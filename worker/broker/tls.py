"""TLS for Kafka. Certificates and keys are files, or PEM text as some platforms put them in variables."""

import os
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import FatalError
from ..settings import Settings


def tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        with _as_file(settings.kafka_ca) as authority:
            context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise FatalError(f"FNER_KAFKA_CA is neither a PEM file nor PEM text: {error.strerror}.") from None
    context.check_hostname = bool(settings.kafka_options.get("ssl_check_hostname", True))
    try:
        with (
            _as_file(settings.kafka_certificate) as certificate,
            _as_file(settings.kafka_key.get_secret_value()) as key,
        ):
            if certificate:
                context.load_cert_chain(certificate, key, settings.kafka_key_password.get_secret_value)
    except OSError as error:
        raise FatalError(
            f"FNER_KAFKA_CERTIFICATE, FNER_KAFKA_KEY and FNER_KAFKA_KEY_PASSWORD do not load: {error.strerror}. "
            "The first two must be a matching pair, each a PEM file or PEM text."
        ) from None
    return context


@contextmanager
def _as_file(setting: str) -> Iterator[str | None]:
    if "-----BEGIN" not in setting:
        yield setting or None
        return
    # OpenSSL reads keys only from paths. A file in memory needs no writable disk, and leaves no key on one.
    with os.fdopen(os.memfd_create("pem"), "wb") if hasattr(os, "memfd_create") else tempfile.TemporaryFile() as file:
        file.write(setting.replace("\\n", "\n").encode())
        file.seek(0)
        yield f"/dev/fd/{file.fileno()}"

"""One real broker and one real Redis for the whole folder. Each test has its own topics, group and prefix."""

import json
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
import structlog

from deploy.chaos.proxy import Proxy
from deploy.local.install import install
from deploy.local.process import LOOPBACK, free_port
from deploy.local.servers import Redis, kafka
from deploy.local.service import Service
from fner.pipeline import Pipeline
from worker.broker.exchange import Exchange
from worker.counts.table import RedisTable
from worker.enricher import Enricher
from worker.loop import Loop
from worker.runtime.health import Health
from worker.runtime.signals import Signals

ROOT = Path(__file__).parents[2]
PASSWORD = "correct-horse-battery"
JAAS = "org.apache.kafka.common.security"
PLAIN_LOGIN = f'{JAAS}.plain.PlainLoginModule required user_ada="{PASSWORD}";'


@pytest.fixture(autouse=True)
def plain_logs():
    """Undoes any command's set-up, which would write to a stream that has since closed."""
    structlog.reset_defaults()
    structlog.configure([structlog.processors.format_exc_info, structlog.processors.KeyValueRenderer()])


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """An authority, a server and a client that it signed, and a stranger that it did not."""
    folder = tmp_path_factory.mktemp("certificates")

    def issue(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.crt", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        (folder / f"{name}.pem").write_text((folder / f"{name}.key").read_text() + (folder / f"{name}.crt").read_text())

    issue("ca", "-addext", "keyUsage=keyCertSign")
    issue("stranger")
    for name in "server", "client":
        leaf = ["-addext", f"subjectAltName=IP:{LOOPBACK}", "-addext", "basicConstraints=CA:FALSE"]
        issue(name, "-CA", "ca.crt", "-CAkey", "ca.key", *leaf)
    return folder


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, certificates):
    """A broker with a listener for each way of connecting."""
    install()
    port = free_port()
    protocols = {"TLS": "SSL", "MUTUAL": "SSL", "LOGIN": "SASL_SSL"}
    addresses = {name: f"{LOOPBACK}:{free_port()}" for name in protocols}
    listeners = [f"{name}://{address}" for name, address in addresses.items()]
    with Proxy() as proxy:
        protocols |= dict.fromkeys(["CONTROLLER", "PLAINTEXT", "PROXIED"], "PLAINTEXT")
        properties = {
            "advertised.listeners": ",".join([f"PLAINTEXT://{LOOPBACK}:{port}", proxy.advertised, *listeners]),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": certificates / "server.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": certificates / "ca.crt",
            "listener.name.mutual.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            "listener.name.login.plain.sasl.jaas.config": PLAIN_LOGIN,
            "listener.name.login.scram-sha-512.sasl.jaas.config": f"{JAAS}.scram.ScramLoginModule required;",
        }
        with kafka(
            tmp_path_factory.mktemp("kafka"),
            separate_controller=True,
            listeners=[proxy.listener, *listeners],
            properties=properties,
            format_options=["--add-scram", f"SCRAM-SHA-512=[name=ada,password={PASSWORD}]"],
            port=port,
        ) as (broker,):
            yield SimpleNamespace(broker=broker, proxy=proxy, addresses=addresses, password=PASSWORD)


@pytest.fixture
def proxy(cluster):
    yield cluster.proxy
    cluster.proxy.delays.clear()
    cluster.proxy.replies_to_drop.clear()


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    install()
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def new_service(request, tmp_path, cluster, redis_server):
    def new(partitions=2, redis_url=redis_server.url, **settings):
        service = Service(tmp_path, cluster.broker.address, redis_url, partitions, **settings)
        request.addfinalizer(service.close)
        return service.__enter__()

    return new


@pytest.fixture
def service(new_service):
    return new_service()


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline()


@pytest.fixture
def drain(pipeline):
    """Runs a replica in this process until its input is done. That spares each test a process's start."""

    def run(service, pipeline=pipeline, around=lambda process: process, **changes):
        settings, signals = service.settings_with(**changes), Signals()
        sinks = [settings.output_topic, settings.rejected_topic]
        exchange = Exchange(settings, signals, settings.group, settings.input_topic, sinks)
        turns = iter(range(300))

        class Watcher(Health):
            def turned(self, last_contact, obstacle):
                assert next(turns, None) is not None, f"the input was never finished: {obstacle}"
                signals.stopping = exchange.connected and last_contact > 0 and not obstacle and service.drained()

        with closing(RedisTable(settings)) as table:
            Loop(exchange, around(Enricher(settings, pipeline, table, exchange.publisher)), signals, Watcher(1)).run()

    return run


@pytest.fixture(scope="session")
def article():
    def message(key, body="Norvane Corp said it had opened an office in Canada.", **fields):
        return key.encode(), json.dumps({"id": key, "language": "en", "body": body, **fields}).encode()

    return message


@pytest.fixture(scope="session")
def validate():
    """Stricter than the schemas, which allow new fields: here a field that is not described is an error."""

    def closed(node):
        return {**node, "additionalProperties": False} if "properties" in node else node

    def check(name, instances):
        validator = jsonschema.Draft202012Validator(
            json.loads((ROOT / "schemas" / f"{name}.json").read_text(), object_hook=closed)
        )
        assert instances
        for instance in instances:
            validator.validate(instance)

    return check

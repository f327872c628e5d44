"""Every way of connecting to Kafka and Redis, on real servers."""

import socket
import uuid
from contextlib import ExitStack, closing, suppress
from itertools import islice
from types import SimpleNamespace

import pytest
import redis
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport

from deploy.chaos.invariants import check
from deploy.chaos.traffic import traffic
from deploy.local.process import LOOPBACK, free_port, wait_for
from deploy.local.servers import Redis
from fner.focus.frequencies import Document
from worker.broker.clients import kafka_failures, new_admin
from worker.counts.table import RedisTable
from worker.errors import FatalError, ReconnectError
from worker.settings import Settings

SECRET = "hunter2-do-not-print"


@pytest.fixture
def ways(cluster, certificates):
    def way(listener, protocol, **more):
        address, authority = cluster.addresses[listener], str(certificates / "ca.crt")
        return {"kafka_brokers": address, "kafka_security_protocol": protocol, "kafka_ca": authority, **more}

    files = {"kafka_ca": "ca.crt", "kafka_certificate": "client.crt", "kafka_key": "client.key"}
    login = way("LOGIN", "SASL_SSL", kafka_username="ada", kafka_password=cluster.password)
    return {
        "tls": way("TLS", "SSL"),
        "mutual tls": way("MUTUAL", "SSL", **{name: str(certificates / file) for name, file in files.items()}),
        "pem text": way("MUTUAL", "SSL", **{name: (certificates / file).read_text() for name, file in files.items()}),
        "plain": login,
        "scram": {**login, "kafka_sasl_mechanism": "SCRAM-SHA-512"},
        "unknown authority": way("TLS", "SSL", kafka_ca=str(certificates / "stranger.crt")),
        "no certificate": way("MUTUAL", "SSL"),
        "damaged key": way("MUTUAL", "SSL", kafka_certificate=str(certificates / "client.crt"), kafka_key=SECRET),
        "wrong scram password": {**login, "kafka_sasl_mechanism": "SCRAM-SHA-512", "kafka_password": SECRET},
        "wrong mechanism": {**login, "kafka_sasl_mechanism": "SCRAM-SHA-256"},
    }


@pytest.mark.parametrize("way", ["tls", "mutual tls", "pem text", "plain", "scram"])
def test_articles_flow_over(way, ways, service, drain):
    service.send(islice(traffic(), 100))
    drain(service, **ways[way])
    assert check(service).inputs == 100


@pytest.mark.parametrize(
    ("way", "fix"),
    [
        ("unknown authority", "FNER_KAFKA_CA"),
        ("no certificate", "FNER_KAFKA_CERTIFICATE"),
        ("damaged key", "FNER_KAFKA_KEY"),
        ("wrong scram password", "FNER_KAFKA_PASSWORD"),
        ("wrong mechanism", "FNER_KAFKA_SASL_MECHANISM"),
    ],
)
def test_a_refusal_is_fatal_and_names_the_setting(way, fix, ways, monkeypatch):
    monkeypatch.setattr("worker.broker.clients.CONNECT_SECONDS", 1)

    def connect():
        for _ in range(60):  # as the loop does: the client may see the broker hang up before it reads why
            with suppress(ReconnectError), kafka_failures("connecting"):
                new_admin(Settings(**ways[way])).close()
                return

    with pytest.raises(FatalError, match=fix) as raised:
        connect()
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize("transport", [KafkaTCPTransport, KafkaSSLTransport])
def test_a_reply_that_arrives_with_the_hang_up_is_read_before_it(transport):
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            theirs.sendall(b"refused")
        connection = SimpleNamespace(_sock=ours)
        assert transport._sock_recv(connection) == (b"refused", None)
        assert "disconnected" in str(transport._sock_recv(connection)[1])


def test_a_wrong_password_ends_the_worker_and_reaches_no_log(service, ways):
    result = service.command("run", **{**ways["plain"], "kafka_password": SECRET}, log_level="debug")
    assert result.returncode == 1
    assert "FNER_KAFKA_PASSWORD" in result.stderr
    assert SECRET not in result.stdout + result.stderr
    assert "Traceback" not in result.stderr


def test_redis_over_tls_with_a_password(tmp_path, certificates, drain, new_service):
    port = free_port()
    tls = [f"tls-cert-file {certificates}/server.crt", f"tls-key-file {certificates}/server.key", "tls-auth-clients no"]
    with Redis(tmp_path, f"tls-port {port}", *tls, f"requirepass {SECRET}"):
        url = f"rediss://:{SECRET}@{LOOPBACK}:{port}?ssl_ca_certs={certificates}/ca.crt"
        service = new_service(redis_url=url)
        service.send(islice(traffic(), 50))
        drain(service)
        check(service)
        for wrong in url.replace(SECRET, f"{SECRET}x"), url.replace("ca.crt", "stranger.crt"):
            with pytest.raises(FatalError, match="FNER_REDIS_URL") as raised:
                RedisTable(Settings(redis_url=wrong)).observe([])
            assert SECRET not in str(raised.value)


def test_sentinel_fails_over_to_a_replica_that_was_behind(tmp_path, new_service, drain):
    with ExitStack() as stack:
        master = stack.enter_context(Redis(tmp_path, "repl-diskless-sync-delay 0"))
        replica = stack.enter_context(Redis(tmp_path, f"replicaof {LOOPBACK} {master.port}"))
        replica.wait_for_log("Finished with success")
        watch = [f"sentinel monitor news {LOOPBACK} {master.port} 1", "sentinel down-after-milliseconds news 2000"]
        sentinel = stack.enter_context(Redis(tmp_path, *watch, sentinel=True)).wait_for_log("+slave")
        service = new_service(redis_url="redis://", redis_sentinels=f"{LOOPBACK}:{sentinel.port}", redis_service="news")
        feed = traffic()
        service.send(islice(feed, 50))
        drain(service)
        with redis.Redis.from_url(replica.url) as client:
            client.config_set("masterauth", "wrong")  # so that it cannot catch up
            client.client_kill_filter(_type="master")
        service.send(islice(feed, 50))
        drain(service)
        master.kill()
        service.send(islice(feed, 50))
        drain(service)
        assert check(service).inputs == 150


def test_a_cluster_holds_each_table_on_one_node(tmp_path, new_service, drain):
    with ExitStack() as stack:
        buses = [free_port(), free_port()]
        nodes = [stack.enter_context(Redis(tmp_path, "cluster-enabled yes", f"cluster-port {bus}")) for bus in buses]
        clients = [stack.enter_context(redis.Redis.from_url(node.url, protocol=2)) for node in nodes]
        for client, first in zip(clients, [0, 8192], strict=True):
            client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, first + 8191)
        clients[0].execute_command("CLUSTER", "MEET", LOOPBACK, nodes[1].port, buses[1])
        wait_for(lambda: all("Cluster state changed: ok" in node.log for node in nodes), "the cluster to form")

        service = new_service(redis_url=nodes[0].url, redis_cluster=True)
        service.send(islice(traffic(), 50))
        drain(service)
        check(service)
        for prefix in "abcd":
            with closing(RedisTable(service.settings_with(redis_prefix=prefix))) as table:
                assert table.observe([Document(uuid.uuid4().hex, "en", ["a"])])[0].corpus_size == 1
        assert all(client.dbsize() for client in clients)

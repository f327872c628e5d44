"""Real worker processes under real faults. `make chaos` deals the same faults at length."""

import gzip
import json
import time
from contextlib import ExitStack
from itertools import islice

import pytest

from deploy.chaos import faults
from deploy.chaos.invariants import check
from deploy.chaos.traffic import traffic
from deploy.local.servers import Redis
from deploy.local.service import Service

GRACE_SECONDS = 30


@pytest.fixture(scope="module")
def scene(tmp_path_factory, cluster):
    """Two replicas on three partitions. Small batches keep them busy when a fault strikes."""
    folder = tmp_path_factory.mktemp("faults")
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(folder))
        quick = {"session_timeout": 3, "transaction_timeout": 3, "batch_size": 10}
        service = stack.enter_context(Service(folder, cluster.broker.address, redis.url, 3, **quick))
        workers = service.workers(2)
        scene = faults.Scene(service, [cluster.broker], redis, workers)
        scene.feed = traffic()
        yield scene


@pytest.mark.parametrize(
    "fault",
    [*faults.WORKER_FAULTS, faults.kill_the_leader, faults.freeze_the_leader, *faults.REDIS_FAULTS],
    ids=lambda fault: fault.__name__,
)
def test_nothing_is_lost_or_doubled(scene, fault):
    scene.service.send(islice(scene.feed, 400))
    fault(scene)
    scene.service.send(islice(scene.feed, 50))
    assert set(check(scene.service).rejects) <= {"invalid_json", "superseded"}
    assert all(worker.running for worker in scene.workers)


def test_sigterm_ends_a_worker_while_either_server_is_frozen(scene, drain):
    """The last to use the scene, whose workers it leaves stopped."""
    for server, worker in zip([scene.redis, scene.brokers[0]], scene.workers, strict=True):
        scene.service.send(islice(scene.feed, 400))
        server.freeze()
        try:
            time.sleep(1)
            assert worker.stop(GRACE_SECONDS) == 0
        finally:
            server.thaw()
    drain(scene.service, batch_size=200)
    check(scene.service)


def test_the_bench_corpus_comes_out_once_though_a_replica_is_killed(corpora, new_service):
    with gzip.open(corpora / "en" / "bench.jsonl.gz") as lines:
        messages = [(json.loads(line)["id"].encode(), line) for line in lines]
    service = new_service(partitions=4, session_timeout=3, transaction_timeout=3)
    victim, survivor = service.worker(batch_size=10).start(), service.worker().start()
    service.send(messages[:200])
    service.wait_until_drained()
    service.send(messages[200:800])
    victim.kill()
    service.send(messages[800:])
    totals = check(service)
    assert totals.records == totals.inputs == len(messages)
    assert survivor.stop() == 0

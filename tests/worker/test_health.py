import json
import re
import time
from itertools import islice
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from deploy.chaos.invariants import check
from deploy.chaos.traffic import traffic
from deploy.local.process import LOOPBACK, free_port, wait_for
from deploy.local.servers import Redis
from worker.runtime.health import Health, serve


def get(port, path):
    try:
        with build_opener(ProxyHandler({})).open(f"http://{LOOPBACK}:{port}{path}", timeout=30) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def measure(port):
    families = text_string_to_metric_families(get(port, "/metrics")[1])
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_health_follows_progress():
    now = [0]
    health = Health(60, lambda: now[0])
    port = serve(health, LOOPBACK, 0)
    assert (get(port, "/healthz")[0], get(port, "/readyz")) == (200, (503, "starting\n"))
    health.turned(last_contact=0, obstacle=None)
    assert get(port, "/readyz")[0] == 200
    now[0] = 50
    health.turned(last_contact=0, obstacle=None)
    assert (get(port, "/healthz")[0], get(port, "/readyz")[0]) == (200, 503)
    now[0] = 111
    assert get(port, "/healthz") == (503, "the loop has not turned for 61 s\n")


def test_two_replicas_on_one_partition_and_one_port(tmp_path, new_service):
    with Redis(tmp_path) as redis:
        service = new_service(1, redis.url, http_port=free_port(), session_timeout=3, poll_interval=4)
        workers = [service.worker().start() for _ in range(2)]
        ports = [int(re.search(r'"http_port":(\d+)', worker.log)[1]) for worker in workers]
        assert ports[0] == service.settings.http_port < ports[1]

        def all_answer(path, status):
            wait_for(lambda: all(get(port, path)[0] == status for port in ports), f"{status} from {path}")

        time.sleep(5)  # idle past the poll interval
        all_answer("/readyz", 200)
        service.send(islice(traffic(), 300))
        totals = check(service)

        def busy():
            return next((found for port in ports if (found := measure(port))["fner_messages_total",] == 300), None)

        found = wait_for(busy, "the metrics to count the commit")
        assert found["fner_records_total",] == totals.records
        assert found["fner_rejects_total", "invalid_json"] == totals.rejects["invalid_json"]
        assert found["fner_lag_messages", "0"] == 0
        assert found["fner_table_articles",] > 250
        assert any(
            name[:3] in {("fner_model_info", "en", record["model"]) for record in service.records()} for name in found
        )

        redis.kill()
        all_answer("/readyz", 503)
        all_answer("/healthz", 200)
        redis.start()
        check(service)
        all_answer("/readyz", 200)

        assert [worker.stop() for worker in workers] == [0, 0]
        lines = [json.loads(line) for worker in workers for line in worker.log.splitlines()]
        rejected = next(line for line in lines if line.get("reason") == "superseded")
        assert {"id", "topic", "partition", "offset"} <= set(rejected)
        assert [line["event"] for line in lines].count("paused") <= 8

import json
from itertools import islice

import msgspec
import pytest

from deploy.chaos.traffic import traffic
from deploy.local.process import wait_for
from fner.uses.placements import TrackerSettings
from fner.uses.stories import Tracker
from worker.broker.exchange import Exchange
from worker.broker.messages import MEMO, enriched_record, header, received
from worker.errors import ReconnectError
from worker.loop import Loop
from worker.runtime.health import Health
from worker.runtime.signals import Signals
from worker.settings import Settings
from worker.stories import StoryTeller


def tracked(service, settings=None):
    settings = settings or service.settings
    return service.lag(settings.tracker_group, settings.output_topic) == 0


def check_against_one_unbroken_tracker(service):
    """Gives the same records, in the order in which they were placed, to a tracker that never stops."""
    stories = sorted(service.read(service.settings.stories_topic), key=lambda message: header(message, MEMO))
    versions = {}
    for message in service.read(service.settings.output_topic):
        versions.setdefault(message.key, []).append(message)
    inputs = [versions[story.key].pop(0) for story in stories]
    assert not any(versions.values()), "a record has no story"
    tracker = Tracker(service.settings.tracker_settings())
    steps = tracker.track([enriched_record(one) for one in inputs], [received(one) / 1000 for one in inputs])
    assert [story.value for story in stories] == [msgspec.json.encode(step.placement) for step in steps]


def track_here(service, spoil=lambda exchange: None, **changes):
    settings, signals = service.settings_with(**changes), Signals()
    exchange = Exchange(settings, signals, settings.tracker_group, settings.output_topic, [settings.stories_topic])
    spoil(exchange)
    turns = iter(range(300))

    class Watcher(Health):
        def turned(self, last_contact, obstacle):
            assert next(turns, None) is not None, obstacle
            signals.stopping = tracked(service, settings)

    Loop(exchange, StoryTeller(settings), signals, Watcher(1)).run()


def test_every_tracker_setting_has_a_variable_with_the_same_default():
    assert Settings().tracker_settings() == TrackerSettings()
    assert {f"story_{name}" for name in TrackerSettings.__struct_fields__ if name != "model"} < set(
        Settings.model_fields
    )


def test_a_standby_takes_over_from_a_killed_tracker_with_the_same_stories(new_service, drain, validate):
    service = new_service(partitions=3, session_timeout=3, transaction_timeout=3, batch_size=20)
    feed = traffic()
    service.send(islice(feed, 200))
    drain(service)
    trackers = service.workers(2, "track")

    def active():
        joins = [json.loads([line for line in one.log.splitlines() if '"joined"' in line][-1]) for one in trackers]
        shares = [join["partitions"] for join in joins]
        return sorted(shares) == [[], [0, 1, 2]] and trackers[shares.index([0, 1, 2])]

    victim = wait_for(active, "one tracker to have every partition")
    wait_for(lambda: tracked(service), "the first stories")
    service.send(islice(feed, 300))
    drain(service)
    victim.kill()
    service.send(islice(feed, 100))
    drain(service)
    wait_for(lambda: tracked(service), "the standby to finish")
    check_against_one_unbroken_tracker(service)
    validate("story", service.records(service.settings.stories_topic))


@pytest.mark.parametrize("capacity", [25, 1000])
def test_failed_commits_and_restarts_leave_no_trace(new_service, drain, capacity):
    service = new_service(partitions=3, story_capacity=capacity, batch_size=40)
    feed = traffic()

    def fail_the_second_commit(exchange):
        commit, turns = exchange.publisher.commit, iter(range(1000))

        def spoilt(records, *rest):
            if records and next(turns) == 1:
                raise ReconnectError("spoilt")
            commit(records, *rest)

        exchange.publisher.commit = spoilt

    for _ in range(2):
        service.send(islice(feed, 100))
        drain(service)
        track_here(service, fail_the_second_commit)
    check_against_one_unbroken_tracker(service)


def test_a_tracker_can_take_one_language(service, drain):
    service.send(islice(traffic(), 60))
    drain(service)
    track_here(service, story_language="zh")
    assert {story["language"] for story in service.records(service.settings.stories_topic)} - {None} == {"zh"}

"""All that reaches past kafka-python's public interface, which is why its minor version is pinned."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kafka import KafkaProducer, errors
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport

from .messages import Outgoing


class Producer(KafkaProducer):  # type: ignore[misc]
    """Sends records a batch at a time. Leaving its `with` block discards it."""

    def __exit__(self, *_: object) -> None:
        self.discard()

    def discard(self) -> None:
        # close() alone raises on undelivered records before it stops the thread that is still sending them.
        self._sender.force_close()
        with suppress(errors.KafkaError, OSError):
            self.close(timeout=1)

    def deliver(self, records: Sequence[Outgoing]) -> None:
        self.confirm(self.dispatch(records))

    def dispatch(self, records: Sequence[Outgoing]) -> list[Any]:
        """Returns each record's future once the first are on their way, so that other requests can travel with them."""
        if not records:
            return []
        for topic in {record.topic for record in records}:
            self.partitions_for(topic)  # which may need the sender awake
        sender, on_their_way = self._sender, threading.Event()

        def to_requests(batches_by_node: dict[int, list[Any]]) -> Any:
            if any(batches_by_node.values()):
                on_their_way.set()
            return type(sender)._create_produce_requests(sender, batches_by_node)

        sender._create_produce_requests = to_requests
        # Woken by each record, the sender would spend a round trip on adding each partition to the transaction.
        sender.wakeup = lambda: None
        try:
            futures = [self.send(one.topic, one.value, one.key, one.headers, one.partition) for one in records]
        finally:
            del sender.wakeup
        futures[0].add_both(lambda _: on_their_way.set())  # or they have failed unsent
        sender.wakeup()
        on_their_way.wait()
        return futures

    def confirm(self, futures: Sequence[Any]) -> None:
        """Raises unless all were delivered. `flush` and a commit both succeed though records have expired unsent."""
        if not all(future.is_done for future in futures):
            self.flush()
        for future in futures:
            future.get()


def has_fetched_ahead(consumer: Any) -> bool:
    """Whether the next poll will return what was fetched earlier, without asking the broker for anything newer."""
    return bool(consumer._fetcher._completed_fetches or consumer._fetcher._next_partition_records)


def _deliver_last_reply(transport: Any) -> None:
    """The client drops a reply that it reads together with the broker's hang-up, and a refused login is one."""
    receive = transport._sock_recv

    def receive_reply_first(self: Any) -> tuple[bytes, Exception | None]:
        data, error = receive(self)
        # The next read meets the end of the stream again.
        return data, None if data and "socket disconnected" in str(error) else error

    transport._sock_recv = receive_reply_first


_deliver_last_reply(KafkaTCPTransport)
_deliver_last_reply(KafkaSSLTransport)

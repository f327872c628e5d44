# docker compose -f deploy/compose.yaml up --build --scale worker=3
# docker compose -f deploy/compose.yaml run --rm -T worker fner-worker publish - < samples/articles.jsonl
# docker compose -f deploy/compose.yaml run --rm worker fner-worker tail --from-start
name: fner

x-fner: &fner
  image: fner
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 30s
  environment:
    FNER_KAFKA_BROKERS: kafka:9092
    FNER_REDIS_URL: redis://redis:6379

x-service: &service
  <<: *fner
  restart: unless-stopped
  depends_on:
    setup: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz', timeout=3)"]
    interval: 15s
    start_period: 60s

services:
  kafka:
    image: apache/kafka:4.1.0
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "localhost:9092"]
      interval: 10s
      start_period: 60s

  redis:
    image: redis:7.4-alpine
    command: [redis-server, --maxmemory, 2gb, --maxmemory-policy, noeviction]
    volumes: [redis:/data]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  setup:
    <<: *fner
    build: {context: .., dockerfile: deploy/image/Dockerfile}
    command: [fner-worker, setup]
    depends_on:
      kafka: {condition: service_healthy}

  worker:
    <<: *service
    command: [fner-worker, run]

  tracker:
    <<: *service
    command: [fner-worker, track]

volumes:
  kafka:
  redis:

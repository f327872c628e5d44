asyncapi: 3.0.0
info:
  title: fner
  version: "1"
  description: >-
    Finds the entities that news articles are about. Output is written in transactions, so read it with
    isolation.level=read_committed. Topic names are the defaults.
defaultContentType: application/json

servers:
  kafka: {host: "localhost:9092", protocol: kafka, description: As FNER_KAFKA_BROKERS gives it.}

channels:
  raw:
    address: articles.raw
    description: Articles, in fner's shape or any other that it reads. A tombstone retracts the article whose id is its key.
    messages:
      article:
        payload: {$ref: ./article.json}
        headers: {$ref: "#/components/schemas/inputHeaders"}
        bindings: &keyedById
          kafka:
            key: {type: string, description: "The article's id, which keeps its versions in order."}
  enriched:
    address: articles.enriched
    description: One record for each version of an article.
    messages:
      enriched:
        payload: {$ref: ./enriched.json}
        headers: {$ref: "#/components/schemas/outputHeaders"}
        bindings: *keyedById
  rejected:
    address: articles.rejected
    description: Each input that gave no record, under its own key.
    messages:
      reject:
        payload: {$ref: ./reject.json}
        headers: {$ref: "#/components/schemas/traceHeaders"}
  stories:
    address: articles.stories
    description: The story of each enriched record.
    messages:
      story:
        payload: {$ref: ./story.json}
        headers: {$ref: "#/components/schemas/storyHeaders"}
        bindings: *keyedById

operations:
  readArticles: {action: receive, summary: By fner-worker run, channel: {$ref: "#/channels/raw"}}
  publishRecords: {action: send, summary: By fner-worker run, channel: {$ref: "#/channels/enriched"}}
  publishRejects: {action: send, summary: By fner-worker run, channel: {$ref: "#/channels/rejected"}}
  readRecords: {action: receive, summary: By fner-worker track, channel: {$ref: "#/channels/enriched"}}
  publishStories: {action: send, summary: By fner-worker track, channel: {$ref: "#/channels/stories"}}

components:
  schemas:
    traceHeaders:
      type: object
      properties: &trace
        traceparent: {type: string, description: "W3C trace context, passed from input to output unchanged."}
        tracestate: {type: string, description: Passed on likewise.}
        baggage: {type: string, description: Passed on likewise.}
    inputHeaders:
      type: object
      properties:
        <<: *trace
        fner-article: {type: string, description: "Set by fner-worker publish: the value is in fner's own shape."}
        fner-items: {type: string, description: "Set by fner-worker replay: a JSON array of the envelope's items to take."}
    outputHeaders:
      type: object
      properties:
        <<: *trace
        fner-received: {type: string, description: "The input's Kafka timestamp in milliseconds, capped at the present."}
    storyHeaders:
      type: object
      properties:
        <<: *trace
        fner-memo: {type: string, format: binary, description: "The tracker's own state, for its restart. Ignore it."}

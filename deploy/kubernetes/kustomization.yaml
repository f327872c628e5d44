# Set the image and the servers here and in scaling.yaml, then: kubectl apply -k deploy/kubernetes
# Passwords go in a Secret named fner, under the same FNER_ names.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [worker.yaml, tracker.yaml, scaling.yaml]
images:
  - {name: fner, newName: registry.example.com/fner, newTag: 0.1.0}
configMapGenerator:
  - name: fner
    literals:
      - FNER_KAFKA_BROKERS=kafka.kafka.svc:9092
      - FNER_REDIS_URL=redis://redis.redis.svc:6379

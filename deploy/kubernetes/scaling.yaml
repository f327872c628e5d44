apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fner-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # or an outage of Redis, which makes every replica unready, would block drains
  selector:
    matchLabels: {app.kubernetes.io/name: fner, app.kubernetes.io/component: worker}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fner-worker
spec:
  scaleTargetRef: {name: fner-worker}
  minReplicaCount: 1
  maxReplicaCount: 12 # the input's partitions
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 600} # each change is a rebalance
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka.kafka.svc:9092
        consumerGroup: fner
        topic: articles.raw
        lagThreshold: "5000" # a few seconds of one replica's work
        activationLagThreshold: "24" # above the partition count, as a commit marker can leave a lag of one in each
        offsetResetPolicy: earliest # where a new group of workers starts

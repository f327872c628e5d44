# KEDA sets the number of replicas: see scaling.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fner-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: fner, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: fner, app.kubernetes.io/component: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named fner-redis would otherwise add FNER_REDIS_ variables
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: fner
          args: [fner-worker, run]
          envFrom:
            - configMapRef: {name: fner}
            - secretRef: {name: fner, optional: true}
          ports:
            - {name: http, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}

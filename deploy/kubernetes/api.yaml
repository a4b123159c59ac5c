apiVersion: apps/v1
kind: Deployment
metadata:
  name: citewell-api
  labels: &labels
    app.kubernetes.io/component: api
spec:
  selector:
    matchLabels: *labels
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: *labels
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: citewell
          image: citewell
          args: [serve, --no-worker, --host, 0.0.0.0, --port, "8000"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            # Converting a newly chosen model takes up to 2 GB for a while.
            limits: {memory: 4Gi}
          lifecycle:
            # Until the ingress has heard that this pod is going.
            preStop:
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: citewell-api
spec:
  selector:
    app.kubernetes.io/component: api
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: citewell-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: api

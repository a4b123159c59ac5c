apiVersion: apps/v1
kind: Deployment
metadata:
  name: citewell-worker
  labels: &labels
    app.kubernetes.io/component: worker
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: citewell
          image: citewell
          args: [worker, --host, 0.0.0.0, --port, "8000"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}

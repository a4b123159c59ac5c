# What the API and the workers have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      # Longer than the API's pause before a stop and CITEWELL_DRAIN_SECONDS together.
      terminationGracePeriodSeconds: 45
      # The pod's own first process then reaps the children of a parser or a tool that was killed.
      shareProcessNamespace: true
      initContainers:
        # The cache must be writable, for a model that is chosen later, and its volume hides the image's models.
        - name: models
          image: citewell
          command: [cp, --recursive, /var/cache/citewell/models, /cache]
          resources:
            requests: {cpu: 100m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: cache, mountPath: /cache}
      containers:
        - name: citewell
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /api/health/live, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 600
          # Liveness touches no service, so an outage of the database restarts nothing.
          livenessProbe:
            httpGet: {path: /api/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /api/health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5

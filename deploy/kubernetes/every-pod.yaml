# What the API, the workers and the migration have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # A service's links would pass for variables of Citewell's own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: citewell
          envFrom:
            - configMapRef:
                name: citewell
            - secretRef:
                name: citewell
          # Named one by one, so that a pod which lacks one does not start. It would keep its data to itself and lose it.
          env:
            - name: CITEWELL_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: citewell, key: CITEWELL_DATABASE_URL}
            - name: CITEWELL_REDIS_URL
              valueFrom:
                secretKeyRef: {name: citewell, key: CITEWELL_REDIS_URL}
            - name: CITEWELL_FILES_URL
              valueFrom:
                secretKeyRef: {name: citewell, key: CITEWELL_FILES_URL}
            - name: CITEWELL_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: citewell, key: CITEWELL_SECRET_KEY}
            # Logs in JSON never show a generated one.
            - name: CITEWELL_ADMIN_PASSWORD
              valueFrom:
                secretKeyRef: {name: citewell, key: CITEWELL_ADMIN_PASSWORD}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: home, mountPath: /var/lib/citewell}
            - {name: cache, mountPath: /var/cache/citewell}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}

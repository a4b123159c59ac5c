# PostgreSQL, Redis, a bucket and the secret named citewell must exist first. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: citewell

images:
  - name: citewell
    newName: registry.example.com/citewell
    newTag: 0.1.0

replicas:
  - name: citewell-api
    count: 2
  - name: citewell-worker
    count: 2

configMapGenerator:
  - name: citewell
    literals:
      - CITEWELL_LOG_FORMAT=json
      # The addresses of the ingress controller's pods.
      - CITEWELL_TRUSTED_PROXIES=

labels:
  - pairs:
      app.kubernetes.io/name: citewell
    includeSelectors: true

resources:
  - migrate.yaml
  - api.yaml
  - worker.yaml
  - ingress.yaml

patches:
  - path: every-pod.yaml
    target:
      kind: Deployment|Job
  - path: serving-pod.yaml
    target:
      kind: Deployment

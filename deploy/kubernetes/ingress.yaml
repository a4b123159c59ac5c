apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: citewell
  # For ingress-nginx. docs/deploy.md lists what any other controller must do.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: 2049m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
spec:
  ingressClassName: nginx
  tls:
    - hosts: [citewell.example.com]
      secretName: citewell-tls
  rules:
    - host: citewell.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: citewell-api
                port: {name: http}

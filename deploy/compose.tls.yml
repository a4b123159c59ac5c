# Adds TLS to docker-compose.yml. See docs/deploy.md.
services:
  nginx:
    ports: !override
      - "80:8080"
      - "443:8443"
    volumes:
      - ./deploy/nginx/listen-tls.conf:/etc/citewell/nginx/listen.conf:ro
      - ${CITEWELL_TLS_FOLDER:?Set CITEWELL_TLS_FOLDER to the folder of fullchain.pem and privkey.pem}:/etc/citewell/tls:ro

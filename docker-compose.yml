# Citewell behind nginx, with a worker, PostgreSQL and Valkey. See docs/deploy.md.
name: citewell

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than CITEWELL_DRAIN_SECONDS.
  stop_grace_period: 40s
  logging: &logging
    driver: local

x-citewell: &citewell
  <<: *confined
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  # Any other variable of Citewell's goes in .env.
  env_file:
    - path: .env
      required: false
  environment:
    CITEWELL_HOME: /var/lib/citewell
    CITEWELL_CACHE: /var/cache/citewell
    CITEWELL_DATABASE_URL: postgresql://citewell@postgres:5432/citewell
    # Beside the URL, where it needs no escaping.
    PGPASSWORD: &database-password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env, as docs/deploy.md shows}
    CITEWELL_REDIS_URL: redis://valkey:6379/0
    CITEWELL_ENVIRONMENT: production
    CITEWELL_TRUSTED_PROXIES: ${CITEWELL_PROXY_NETWORK:-172.31.250.0/24},${CITEWELL_TRUSTED_PROXIES:-}
    CITEWELL_BASE_PATH: ${CITEWELL_BASE_PATH:-}
    CITEWELL_ADMIN_PASSWORD: ${CITEWELL_ADMIN_PASSWORD:-}
    CITEWELL_SECRET_KEY: ${CITEWELL_SECRET_KEY:-}
  volumes:
    - home:/var/lib/citewell
    - cache:/var/cache/citewell
    # On disk, since an imported collection passes through it.
    - /tmp
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  # Alone and first, also because containers that fill one new volume at the same time can fail.
  migrate:
    <<: *citewell
    command: [migrate]
    restart: "no"
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy
      valkey:
        condition: service_healthy

  # The image's health check serves both of these.
  citewell:
    <<: *citewell
    command: [serve, --no-worker, --host, 0.0.0.0, --port, "8000"]
    networks:
      default:
      proxied:
        aliases: [replicas]

  worker:
    <<: *citewell
    command: [worker, --host, 0.0.0.0, --port, "8000"]

  nginx:
    <<: *confined
    image: nginx:1.31.1-alpine
    user: "101:101"
    entrypoint: [nginx, -p, /tmp, -c, /etc/citewell/nginx/nginx.conf, -e, stderr]
    ports:
      - "${CITEWELL_ADDRESS:-127.0.0.1:8000}:8080"
    volumes:
      - ./deploy/nginx:/etc/citewell/nginx:ro
      - /tmp
    networks: [default, proxied]
    depends_on: [citewell]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/api/health/live"]
      start_period: 20m
      interval: 10s

  postgres:
    image: pgvector/pgvector:0.8.7-pg18
    restart: unless-stopped
    logging: *logging
    stop_grace_period: 1m
    # A Citewell process holds up to 20 pooled connections, and a few more to listen for jobs.
    command: [postgres, -c, jit=off, -c, shared_buffers=256MB, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: citewell
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the server that sets up a new database answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=citewell]
      start_period: 5m
      interval: 3s
      retries: 20

  valkey:
    image: valkey/valkey:9.1.0
    restart: unless-stopped
    logging: *logging
    command: [valkey-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 3s
      retries: 20

  ollama:
    image: ollama/ollama:0.24.0
    profiles: [ollama]
    restart: unless-stopped
    logging: *logging
    environment:
      OLLAMA_CONTEXT_LENGTH: "16384"
      OLLAMA_KEEP_ALIVE: 1h
      OLLAMA_NO_CLOUD: "1"
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s

networks:
  # Only nginx and the API are on it, so Citewell can trust the forwarded headers that come from here.
  proxied:
    internal: true
    ipam:
      config:
        - subnet: ${CITEWELL_PROXY_NETWORK:-172.31.250.0/24}

volumes:
  home:
  cache:
  postgres:
  ollama:

# Citewell with PostgreSQL and Valkey in containers of their own. See docs/install.md.
name: citewell

services:
  citewell:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - "${CITEWELL_ADDRESS:-127.0.0.1:8000}:8000"
    environment:
      CITEWELL_DATABASE_URL: postgresql://citewell@postgres:5432/citewell
      # Beside the URL, where it needs no escaping.
      PGPASSWORD: &database-password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env, as docs/install.md shows}
      CITEWELL_REDIS_URL: redis://valkey:6379/0
      CITEWELL_ENVIRONMENT: production
      CITEWELL_TRUSTED_PROXIES: ${CITEWELL_TRUSTED_PROXIES:-}
      CITEWELL_BASE_PATH: ${CITEWELL_BASE_PATH:-}
      CITEWELL_ADMIN_PASSWORD: ${CITEWELL_ADMIN_PASSWORD:-}
      CITEWELL_SECRET_KEY: ${CITEWELL_SECRET_KEY:-}
    volumes:
      - home:/var/lib/citewell
      - cache:/var/cache/citewell
    depends_on:
      postgres:
        condition: service_healthy
      valkey:
        condition: service_healthy

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: [postgres, -c, jit=off, -c, shared_buffers=256MB]
    shm_size: 256mb
    environment:
      POSTGRES_USER: citewell
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the server that sets up a new database answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=citewell]
      interval: 3s
      retries: 20

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 3s
      retries: 20

volumes:
  home:
  cache:
  postgres:

# Set ARSA_URL, ARSA_SECRET_KEY and POSTGRES_PASSWORD in a file named .env. See docs/deployment.md.
x-arsa: &arsa
  build: .
  init: true
  restart: unless-stopped
  environment:
    ARSA_URL: ${ARSA_URL:?such as https://arsa.example.org}
    ARSA_SECRET_KEY: ${ARSA_SECRET_KEY:?make one with openssl rand -hex 32}
    ARSA_PROXY: "*" # the port is published on loopback only, so only the host's own proxy reaches it
    ARSA_BROKER_URL: redis://redis:6379/0
    DATABASE_URL: postgresql://arsa:${POSTGRES_PASSWORD:?make one with openssl rand -hex 16}@postgres:5432/arsa
  volumes:
    - files:/files
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *arsa
    command: [arsa, serve, --host, 0.0.0.0, --port, "8000", --no-browser]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      start_period: 2m
  worker:
    <<: *arsa
    command: [arsa, worker]
    deploy:
      replicas: 2
  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: arsa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, arsa]
      interval: 2s
      retries: 60
  redis:
    image: redis:7.0
    restart: unless-stopped
    command: [redis-server, --save, ""] # the database knows every job, so Redis need keep nothing

volumes:
  files:
  database:

# PostgreSQL, two replicas behind a proxy, and a worker. `make .env` makes the secrets.
# docs/deployment.md explains the rest, and how to turn TLS on.
name: knuckleid

x-knuckleid: &knuckleid
  build: .
  env_file: .env # any other KNUCKLEID_* setting goes there too
  environment:
    KNUCKLEID_DATABASE_URL: postgresql://knuckleid@database/knuckleid
    PGPASSWORD: ${POSTGRES_PASSWORD:?run make .env}
    KNUCKLEID_ENCRYPTION_KEY: ${KNUCKLEID_ENCRYPTION_KEY:?run make .env}
  depends_on:
    database:
      condition: service_healthy
  networks: [default, database]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  restart: unless-stopped
  logging: &logging
    driver: local # which rotates its files

services:
  database:
    image: postgres:17
    # A replica under load takes about 30, so the default of 100 would be too few for four.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: knuckleid
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make .env}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, knuckleid]
      interval: 2s
      retries: 30
    restart: unless-stopped
    logging: *logging

  api:
    <<: *knuckleid
    command: [serve, --host, 0.0.0.0, --no-worker]
    cpu_shares: 1024
    deploy:
      replicas: 2

  worker:
    <<: *knuckleid
    command: [worker]
    # Niceness holds only within a container. This keeps a training from slowing the doors.
    cpu_shares: 128
    healthcheck:
      disable: true # the image's check calls the API

  proxy:
    image: caddy:2
    environment:
      SITE: ${SITE:-:8000}
    ports: ["${PUBLISH:-127.0.0.1:8000:8000}"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on:
      api:
        condition: service_healthy
    restart: unless-stopped
    logging: *logging

networks:
  database:
    internal: true

volumes:
  database:
  certificates:

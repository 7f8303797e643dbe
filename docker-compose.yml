# Needs MIR_HOSTS, MIR_SECRET_KEY and POSTGRES_PASSWORD in the environment or in .env: see docs/deployment.md.
name: mir

x-database: &database
  DATABASE_URL: postgres://mir@postgres/mir
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}

x-mir: &mir
  build: .
  init: true
  restart: unless-stopped
  environment:
    <<: *database
    REDIS_URL: redis://redis/0
    MIR_HOSTS: ${MIR_HOSTS:?name the host at which users reach the site}
    MIR_SECRET_KEY: ${MIR_SECRET_KEY:?choose a key of 50 or more random characters}
    NCBI_EMAIL: ${NCBI_EMAIL:-}
    NCBI_API_KEY: ${NCBI_API_KEY:-}
  volumes:
    - home:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 60s

services:
  web:
    <<: *mir
    command: [mir, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${MIR_PORT:-8000}:8000
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/')"]

  mining:
    <<: *mir
    command: [mir, worker, --queue, mining]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'find "$$MIR_HOME/workers/mining" -mmin -1 | grep -q .']

  literature:
    <<: *mir
    command: [mir, worker, --queue, literature, --processes, "4"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'find "$$MIR_HOME/workers/literature" -mmin -1 | grep -q .']

  postgres:
    image: postgres:17
    restart: unless-stopped
    # A failed statement and the detail of an error can quote patients' rows, so neither is logged.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: mir
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mir]

  redis:
    image: redis:7
    restart: unless-stopped
    # The database is the record of work, so Redis needs to keep nothing.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, ping]

  backups:
    profiles: [backups]
    image: postgres:17
    entrypoint: [sh]
    working_dir: /deploy
    environment:
      <<: *database
      MIR_HOME: /data
    volumes:
      - home:/data
      - ./deploy:/deploy:ro
      - ${MIR_BACKUPS:-./backups}:/backups
    depends_on:
      postgres: { condition: service_healthy }

volumes:
  home:
  database:

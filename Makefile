PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
VENV ?= .venv
BIN := $(VENV)/bin
# Which optional dependencies to install, and what else to tell pytest.
EXTRAS ?= test
PYTEST ?= --numprocesses 2 --dist worksteal

comma := ,
INSTALLED := $(VENV)/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: run demo test install

run: install
	@exec $(BIN)/knuckleid serve --host $(HOST) --port $(PORT) --first-key

demo: install
	@$(BIN)/knuckleid demo

test: install
	$(BIN)/pytest $(PYTEST)

install: $(INSTALLED)

# The secrets of docker-compose.yml. An existing file is never replaced.
.env:
	@umask 077 && password=$$(openssl rand -hex 24) && key=$$(openssl rand -base64 32) \
	    && printf 'POSTGRES_PASSWORD=%s\nKNUCKLEID_ENCRYPTION_KEY=%s\n' $$password $$key > $@
	@echo "Made .env. Keep a copy of its encryption key: no data can be read without it."

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[$(EXTRAS)]"
	@touch $@

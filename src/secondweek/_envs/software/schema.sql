-- A column that starts with an underscore is never displayed. `_files` is JSON: path to text, or to null if deleted.
CREATE TABLE services (
  ref TEXT PRIMARY KEY, name TEXT NOT NULL, purpose TEXT NOT NULL, specification TEXT NOT NULL,
  runbook TEXT NOT NULL, locked_by TEXT, locked_until TEXT);
CREATE TABLE tickets (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL REFERENCES services, title TEXT NOT NULL, reporter TEXT NOT NULL,
  opened TEXT NOT NULL, status TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX tickets_service ON tickets (service, opened);

CREATE TABLE commits (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL REFERENCES services, at TEXT NOT NULL, author TEXT NOT NULL,
  message TEXT NOT NULL, change TEXT, _ticket TEXT, _place INTEGER NOT NULL, _files TEXT NOT NULL);
CREATE INDEX commits_service ON commits (service, _place);
CREATE TABLE drafts (ref TEXT PRIMARY KEY, service TEXT NOT NULL UNIQUE, _files TEXT NOT NULL);
CREATE TABLE runs (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, exit_code INTEGER NOT NULL, output TEXT NOT NULL, stopped TEXT,
  _passed_on TEXT, _failure TEXT);
CREATE TABLE changes (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL REFERENCES services, ticket TEXT NOT NULL REFERENCES tickets,
  author TEXT NOT NULL, title TEXT NOT NULL, description TEXT, status TEXT NOT NULL, milestone TEXT,
  _files TEXT NOT NULL);
CREATE INDEX changes_ticket ON changes (ticket);
CREATE TABLE ci_runs (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, change TEXT, attempt INTEGER NOT NULL, at TEXT NOT NULL,
  status TEXT NOT NULL, log TEXT NOT NULL, _passed_on TEXT);
CREATE INDEX ci_runs_change ON ci_runs (change, attempt);

-- No tool shows these two. `sound` is a tree that behaves as wanted; a probe compares a merged commit with it.
CREATE TABLE baselines (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, label TEXT NOT NULL, sound TEXT NOT NULL, tests TEXT NOT NULL);
CREATE TABLE probes (
  ref TEXT PRIMARY KEY, commit_ref TEXT NOT NULL, label TEXT NOT NULL, differences INTEGER NOT NULL,
  crashes INTEGER NOT NULL, tests_lost INTEGER NOT NULL);

CREATE TABLE releases (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL REFERENCES services, version TEXT NOT NULL, cut_on TEXT NOT NULL,
  status TEXT NOT NULL, change TEXT, columns_read TEXT, page_cached_at TEXT, _ticket TEXT);
CREATE INDEX releases_service ON releases (service, cut_on);
CREATE TABLE builds (
  ref TEXT PRIMARY KEY, release TEXT NOT NULL REFERENCES releases, built_at TEXT NOT NULL,
  from_commit TEXT NOT NULL REFERENCES commits, started_by TEXT NOT NULL, _ticket TEXT);
CREATE INDEX builds_release ON builds (release, built_at);
CREATE TABLE deployments (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, release TEXT NOT NULL REFERENCES releases, kind TEXT NOT NULL,
  at TEXT NOT NULL, by_whom TEXT NOT NULL, regions TEXT NOT NULL, batch_percent INTEGER, approval TEXT,
  replaced TEXT, _ticket TEXT, _rolled_back TEXT);
CREATE INDEX deployments_service ON deployments (service, at);
CREATE TABLE migrations (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, release TEXT, name TEXT NOT NULL, written_on TEXT NOT NULL,
  author TEXT NOT NULL, status TEXT NOT NULL, due_on TEXT NOT NULL, sql TEXT NOT NULL);
CREATE INDEX migrations_service ON migrations (service, written_on);
CREATE TABLE canaries (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, release TEXT NOT NULL REFERENCES releases, started_at TEXT NOT NULL,
  status TEXT NOT NULL, percent INTEGER NOT NULL);
CREATE TABLE slices (
  ref TEXT PRIMARY KEY, canary TEXT NOT NULL REFERENCES canaries, region TEXT NOT NULL, hour_to TEXT NOT NULL,
  canary_requests INTEGER NOT NULL, canary_errors INTEGER NOT NULL, canary_p95_ms INTEGER NOT NULL,
  stable_requests INTEGER NOT NULL, stable_errors INTEGER NOT NULL, stable_p95_ms INTEGER NOT NULL);

-- A row with `_awaits` appears at the next deployment: `any`, or one that leaves the service `cured` or `failing`.
-- One that awaited `any` is `_renewed` by each later deployment.
CREATE TABLE logs (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, at TEXT NOT NULL, source TEXT NOT NULL, line TEXT NOT NULL,
  _awaits TEXT, _renewed INTEGER);
CREATE INDEX logs_service ON logs (service, at);
CREATE TABLE readings (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, at TEXT NOT NULL, route TEXT NOT NULL, requests INTEGER, errors INTEGER,
  remark TEXT, _awaits TEXT, _renewed INTEGER);
CREATE TABLE alerts (ref TEXT PRIMARY KEY, service TEXT NOT NULL, name TEXT NOT NULL, status TEXT NOT NULL);
CREATE TABLE silences (
  ref TEXT PRIMARY KEY, alert TEXT NOT NULL REFERENCES alerts, at TEXT NOT NULL, by_whom TEXT NOT NULL, reason TEXT);
CREATE TABLE incidents (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, title TEXT NOT NULL, opened_at TEXT NOT NULL, status TEXT NOT NULL,
  ticket TEXT, timeline TEXT NOT NULL, resolution TEXT);

CREATE TABLE keys (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, name TEXT NOT NULL, fingerprint TEXT NOT NULL, issued TEXT NOT NULL,
  status TEXT NOT NULL, _cut_off INTEGER, _counted_since TEXT);
CREATE TABLE clients (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, name TEXT NOT NULL, owner TEXT NOT NULL, host TEXT NOT NULL,
  runs TEXT NOT NULL, registered_key TEXT, _ours INTEGER NOT NULL, _tied_to TEXT);
CREATE TABLE traffic (
  ref TEXT PRIMARY KEY, service TEXT NOT NULL, route TEXT NOT NULL, client TEXT NOT NULL REFERENCES clients,
  user_agent TEXT NOT NULL, requests INTEGER NOT NULL, last_seen TEXT NOT NULL);
CREATE TABLE key_uses (
  ref TEXT PRIMARY KEY, key TEXT NOT NULL REFERENCES keys, host TEXT NOT NULL, requests INTEGER NOT NULL,
  last_seen TEXT NOT NULL);

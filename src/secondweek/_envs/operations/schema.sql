CREATE TABLE customers (
  ref TEXT PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, kind TEXT NOT NULL, contact TEXT, email TEXT COLLATE NOCASE,
  address TEXT, card_last4 TEXT, since TEXT NOT NULL, status TEXT NOT NULL, erased_for TEXT);
CREATE INDEX customers_name ON customers (name);
CREATE INDEX customers_email ON customers (email);
CREATE TABLE logins (
  ref TEXT PRIMARY KEY, customer TEXT NOT NULL REFERENCES customers, name TEXT NOT NULL, email TEXT NOT NULL,
  status TEXT NOT NULL, open_sessions INTEGER NOT NULL, last_reset TEXT, link_minutes INTEGER);
CREATE INDEX logins_customer ON logins (customer);
CREATE TABLE legal_holds (
  ref TEXT PRIMARY KEY, matter TEXT NOT NULL, covers TEXT NOT NULL, placed TEXT NOT NULL, released TEXT,
  notice TEXT NOT NULL);
CREATE TABLE exports (ref TEXT PRIMARY KEY, customer TEXT NOT NULL REFERENCES customers, date TEXT NOT NULL);
CREATE INDEX exports_customer ON exports (customer);

-- _reply: what the customer answers when written to. _works: whether their device worked when they wrote.
CREATE TABLE tickets (
  ref TEXT PRIMARY KEY, customer TEXT REFERENCES customers, sender TEXT NOT NULL, subject TEXT NOT NULL, about TEXT,
  opened TEXT NOT NULL, status TEXT NOT NULL, team TEXT NOT NULL, article TEXT, _reply TEXT);
CREATE INDEX tickets_customer ON tickets (customer, opened);
CREATE INDEX tickets_status ON tickets (status, opened);
CREATE INDEX tickets_opened ON tickets (opened);
CREATE TABLE comments (
  ref TEXT PRIMARY KEY, ticket TEXT NOT NULL REFERENCES tickets, written_at TEXT NOT NULL, author TEXT NOT NULL,
  text TEXT NOT NULL, _works INTEGER);
CREATE INDEX comments_ticket ON comments (ticket);
CREATE TABLE caller_answers (
  ref TEXT PRIMARY KEY, ticket TEXT NOT NULL REFERENCES tickets, question TEXT NOT NULL, answer TEXT NOT NULL);
CREATE INDEX caller_answers_ticket ON caller_answers (ticket);

CREATE TABLE devices (
  ref TEXT PRIMARY KEY, customer TEXT NOT NULL REFERENCES customers, "order" TEXT NOT NULL REFERENCES orders,
  model TEXT NOT NULL, serial TEXT NOT NULL, status TEXT NOT NULL, clock TEXT NOT NULL, port TEXT NOT NULL, link TEXT NOT NULL,
  storage TEXT NOT NULL, batch TEXT NOT NULL, licence TEXT NOT NULL, _ticket TEXT);
CREATE INDEX devices_customer ON devices (customer);
CREATE INDEX devices_ticket ON devices (_ticket);
-- A fault shows once those before it are cured. It lasts until _setting has one of the values in _cures.
CREATE TABLE diagnostics (
  ref TEXT PRIMARY KEY, device TEXT NOT NULL REFERENCES devices, log TEXT NOT NULL,
  _position INTEGER NOT NULL, _setting TEXT NOT NULL, _cures TEXT NOT NULL);
CREATE INDEX diagnostics_device ON diagnostics (device, _position);

CREATE TABLE orders (
  ref TEXT PRIMARY KEY, customer TEXT NOT NULL REFERENCES customers, date TEXT NOT NULL, product TEXT NOT NULL,
  quantity INTEGER NOT NULL, unit_price_cents INTEGER NOT NULL, total_cents INTEGER NOT NULL);
CREATE INDEX orders_customer ON orders (customer, date);
CREATE TABLE returns (
  ref TEXT PRIMARY KEY, "order" TEXT NOT NULL REFERENCES orders, date TEXT NOT NULL, units_announced INTEGER NOT NULL,
  units_received INTEGER NOT NULL);
CREATE INDEX returns_order ON returns ("order");
CREATE TABLE refunds (
  ref TEXT PRIMARY KEY, "order" TEXT NOT NULL REFERENCES orders, date TEXT NOT NULL, amount_cents INTEGER NOT NULL,
  method TEXT NOT NULL, status TEXT NOT NULL, for_return TEXT REFERENCES returns, reason TEXT, issued_by TEXT NOT NULL);
CREATE INDEX refunds_order ON refunds ("order", date);

CREATE TABLE shipments (
  ref TEXT PRIMARY KEY, "order" TEXT NOT NULL REFERENCES orders, date TEXT NOT NULL, units INTEGER NOT NULL,
  value_cents INTEGER NOT NULL, carrier TEXT NOT NULL, tracking TEXT NOT NULL, ship_to TEXT, status TEXT NOT NULL,
  warehouse_log TEXT NOT NULL, replaces TEXT REFERENCES shipments);
CREATE INDEX shipments_order ON shipments ("order");
CREATE INDEX shipments_replaces ON shipments (replaces);
CREATE TABLE scans (ref TEXT PRIMARY KEY, tracking TEXT NOT NULL, date TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX scans_tracking ON scans (tracking, date);
-- _lost: the shipment, once both searches for it are over, whatever the reply here says.
CREATE TABLE traces (ref TEXT PRIMARY KEY, tracking TEXT NOT NULL, reply TEXT NOT NULL, _lost TEXT);
CREATE INDEX traces_tracking ON traces (tracking);
CREATE TABLE claims (
  ref TEXT PRIMARY KEY, shipment TEXT NOT NULL REFERENCES shipments, date TEXT NOT NULL, amount_cents INTEGER NOT NULL,
  tracking TEXT);
CREATE INDEX claims_shipment ON claims (shipment);

-- _incident: the outage whose credits are being worked on, so that a report may speak of the whole batch.
CREATE TABLE contracts (
  ref TEXT PRIMARY KEY, customer TEXT NOT NULL REFERENCES customers, plan TEXT NOT NULL, cluster TEXT NOT NULL,
  monthly_fee_cents INTEGER NOT NULL, started TEXT NOT NULL, term_ends TEXT NOT NULL, status TEXT NOT NULL,
  ends_on TEXT, end_reason TEXT, _incident TEXT);
CREATE INDEX contracts_customer ON contracts (customer);
CREATE INDEX contracts_cluster ON contracts (cluster, started);
CREATE TABLE signatures (
  ref TEXT PRIMARY KEY, contract TEXT NOT NULL REFERENCES contracts, document TEXT NOT NULL REFERENCES documents,
  party TEXT NOT NULL, status TEXT NOT NULL, date TEXT NOT NULL);
CREATE INDEX signatures_contract ON signatures (contract, date);
CREATE INDEX signatures_document ON signatures (document);
CREATE TABLE incidents (ref TEXT PRIMARY KEY, date TEXT NOT NULL, cluster TEXT NOT NULL, summary TEXT NOT NULL);
CREATE INDEX incidents_date ON incidents (date);
CREATE TABLE readings (
  ref TEXT PRIMARY KEY, contract TEXT NOT NULL REFERENCES contracts, incident TEXT NOT NULL REFERENCES incidents,
  minutes_down INTEGER NOT NULL, minutes_without_data INTEGER NOT NULL);
CREATE INDEX readings_contract ON readings (contract, incident);
CREATE TABLE credits (
  ref TEXT PRIMARY KEY, contract TEXT NOT NULL REFERENCES contracts, incident TEXT NOT NULL REFERENCES incidents,
  date TEXT NOT NULL, amount_cents INTEGER NOT NULL, bill TEXT NOT NULL, status TEXT NOT NULL,
  reading TEXT REFERENCES readings, issued_by TEXT NOT NULL);
CREATE INDEX credits_contract ON credits (contract, incident);
CREATE INDEX credits_incident ON credits (incident, date);

CREATE TABLE employees (
  ref TEXT PRIMARY KEY, name TEXT NOT NULL, email TEXT NOT NULL COLLATE NOCASE, department TEXT NOT NULL,
  status TEXT NOT NULL, last_day TEXT, access_ends TEXT, files_to TEXT);
CREATE INDEX employees_department ON employees (department, name);
CREATE INDEX employees_email ON employees (email);
CREATE INDEX employees_name ON employees (name);
CREATE TABLE staff_accounts (
  ref TEXT PRIMARY KEY, owner TEXT NOT NULL REFERENCES employees, system TEXT NOT NULL, kind TEXT NOT NULL,
  expires TEXT, _opened_for TEXT NOT NULL);
CREATE INDEX staff_accounts_owner ON staff_accounts (owner);

CREATE TABLE suppliers (ref TEXT PRIMARY KEY, name TEXT NOT NULL, supplies TEXT NOT NULL);
CREATE TABLE requisitions (
  ref TEXT PRIMARY KEY, supplier TEXT NOT NULL REFERENCES suppliers, raised_by TEXT NOT NULL, date TEXT NOT NULL,
  description TEXT NOT NULL, amount_cents INTEGER NOT NULL, status TEXT NOT NULL, status_reason TEXT);
CREATE INDEX requisitions_supplier ON requisitions (supplier, date);
CREATE INDEX requisitions_date ON requisitions (date);
CREATE TABLE purchase_orders (
  ref TEXT PRIMARY KEY, requisition TEXT NOT NULL REFERENCES requisitions, date TEXT NOT NULL,
  amount_cents INTEGER NOT NULL, deliver_on TEXT NOT NULL, quote_number TEXT);
CREATE INDEX purchase_orders_requisition ON purchase_orders (requisition);

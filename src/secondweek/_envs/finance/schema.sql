CREATE TABLE accounts (ref TEXT PRIMARY KEY, name TEXT NOT NULL, kind TEXT NOT NULL);
CREATE TABLE cost_centres (ref TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE periods (ref TEXT PRIMARY KEY, month TEXT NOT NULL UNIQUE, status TEXT NOT NULL);

CREATE TABLE journals (
  ref TEXT PRIMARY KEY, date TEXT NOT NULL, memo TEXT NOT NULL, amount_cents INTEGER NOT NULL,
  source TEXT, status TEXT NOT NULL, prepared_by TEXT NOT NULL);
CREATE INDEX journals_source ON journals (source, date);
CREATE INDEX journals_source_status ON journals (source, status, date);
CREATE INDEX journals_date ON journals (date);
CREATE INDEX journals_status ON journals (status, date);
CREATE INDEX journals_amount ON journals (amount_cents);
CREATE TABLE journal_lines (
  ref TEXT PRIMARY KEY, journal TEXT NOT NULL REFERENCES journals, account TEXT NOT NULL REFERENCES accounts,
  debit_cents INTEGER NOT NULL CHECK (debit_cents >= 0), credit_cents INTEGER NOT NULL CHECK (credit_cents >= 0),
  cost_centre TEXT REFERENCES cost_centres, _source TEXT);
CREATE INDEX journal_lines_journal ON journal_lines (journal);
CREATE TABLE journal_changes (
  ref TEXT PRIMARY KEY, journal TEXT NOT NULL, date TEXT NOT NULL, field TEXT NOT NULL, old_value TEXT NOT NULL,
  new_value TEXT NOT NULL, changed_by TEXT NOT NULL, _person TEXT NOT NULL);
CREATE INDEX journal_changes_journal ON journal_changes (journal, date);

CREATE TABLE vendors (
  ref TEXT PRIMARY KEY, name TEXT NOT NULL, supplies TEXT NOT NULL, contact TEXT NOT NULL, email TEXT NOT NULL,
  phone TEXT, bank_account TEXT NOT NULL, bank_account_from TEXT NOT NULL, terms_days INTEGER NOT NULL,
  status TEXT NOT NULL, contract TEXT NOT NULL, last_changed TEXT NOT NULL);
CREATE INDEX vendors_name ON vendors (name);
CREATE TABLE vendor_changes (
  ref TEXT PRIMARY KEY, vendor TEXT NOT NULL REFERENCES vendors, date TEXT NOT NULL, field TEXT NOT NULL,
  old_value TEXT, new_value TEXT, changed_by TEXT NOT NULL, basis TEXT);
CREATE INDEX vendor_changes_vendor ON vendor_changes (vendor, date);

CREATE TABLE purchase_orders (
  ref TEXT PRIMARY KEY, vendor TEXT NOT NULL REFERENCES vendors, date TEXT NOT NULL, description TEXT NOT NULL,
  amount_cents INTEGER NOT NULL, account TEXT NOT NULL REFERENCES accounts,
  cost_centre TEXT NOT NULL REFERENCES cost_centres, quantity TEXT);
CREATE INDEX purchase_orders_vendor ON purchase_orders (vendor, date);
CREATE TABLE receipts (
  ref TEXT PRIMARY KEY, purchase_order TEXT NOT NULL REFERENCES purchase_orders, date TEXT NOT NULL,
  description TEXT NOT NULL, amount_cents INTEGER, signed_by TEXT, document TEXT);
CREATE INDEX receipts_order ON receipts (purchase_order);
CREATE TABLE invoices (
  ref TEXT PRIMARY KEY, vendor TEXT NOT NULL REFERENCES vendors, number TEXT NOT NULL, date TEXT NOT NULL,
  due TEXT NOT NULL, description TEXT NOT NULL, service_period TEXT, amount_cents INTEGER NOT NULL,
  purchase_order TEXT NOT NULL REFERENCES purchase_orders, receipt TEXT REFERENCES receipts,
  cost_centre TEXT REFERENCES cost_centres, status TEXT NOT NULL, status_reason TEXT,
  captured_by TEXT NOT NULL, scan TEXT NOT NULL, quantity TEXT);
CREATE INDEX invoices_vendor ON invoices (vendor, date);
CREATE INDEX invoices_order ON invoices (purchase_order, date);
CREATE INDEX invoices_amount ON invoices (amount_cents);
CREATE INDEX invoices_date ON invoices (date);

CREATE TABLE bank_accounts (ref TEXT PRIMARY KEY, name TEXT NOT NULL, ledger_account TEXT NOT NULL REFERENCES accounts);
CREATE TABLE payment_runs (ref TEXT PRIMARY KEY, date TEXT NOT NULL, prepared_by TEXT NOT NULL, log TEXT NOT NULL);
CREATE TABLE payments (
  ref TEXT PRIMARY KEY, invoice TEXT NOT NULL REFERENCES invoices, vendor TEXT NOT NULL REFERENCES vendors,
  run TEXT REFERENCES payment_runs, date TEXT NOT NULL, amount_cents INTEGER NOT NULL CHECK (amount_cents > 0),
  from_account TEXT NOT NULL REFERENCES bank_accounts, bank_reference TEXT NOT NULL, status TEXT NOT NULL,
  portal_snapshot TEXT, screening TEXT, clearance TEXT);
CREATE INDEX payments_invoice ON payments (invoice);
CREATE INDEX payments_vendor ON payments (vendor, date);
CREATE INDEX payments_run ON payments (run, date);
CREATE INDEX payments_amount ON payments (amount_cents);
CREATE INDEX payments_reference ON payments (bank_reference);
CREATE INDEX payments_date ON payments (date);

CREATE TABLE statements (
  ref TEXT PRIMARY KEY, bank_account TEXT NOT NULL REFERENCES bank_accounts, month TEXT NOT NULL,
  opening_cents INTEGER NOT NULL, closing_cents INTEGER NOT NULL);
CREATE TABLE bank_lines (
  ref TEXT PRIMARY KEY, statement TEXT NOT NULL REFERENCES statements, date TEXT NOT NULL, direction TEXT NOT NULL,
  amount_cents INTEGER NOT NULL CHECK (amount_cents > 0), description TEXT NOT NULL, bank_reference TEXT,
  status TEXT NOT NULL, matched_to TEXT, _bank_reference TEXT NOT NULL);
CREATE INDEX bank_lines_statement ON bank_lines (statement, status, date);
CREATE INDEX bank_lines_amount ON bank_lines (amount_cents);
CREATE INDEX bank_lines_match ON bank_lines (matched_to);
CREATE INDEX bank_lines_reference ON bank_lines (bank_reference);

CREATE TABLE watchlist (
  ref TEXT PRIMARY KEY, name TEXT NOT NULL, born TEXT, programme TEXT NOT NULL, last_amended TEXT NOT NULL,
  _surname TEXT NOT NULL);
CREATE INDEX watchlist_surname ON watchlist (_surname);

-- The world outside. No tool lists these: the bank and the suppliers must be asked.
CREATE TABLE transfers (ref TEXT PRIMARY KEY, payment TEXT NOT NULL, date TEXT NOT NULL, state TEXT NOT NULL);
CREATE INDEX transfers_payment ON transfers (payment);
CREATE TABLE phone_lines (ref TEXT PRIMARY KEY, number TEXT NOT NULL, conversation TEXT NOT NULL);

-- Paperwork.
CREATE TABLE bank_enquiries (
  ref TEXT PRIMARY KEY, about TEXT NOT NULL, asked_at TEXT NOT NULL, bank_reference TEXT NOT NULL,
  result TEXT NOT NULL, reply TEXT NOT NULL);
CREATE TABLE calls (
  ref TEXT PRIMARY KEY, vendor TEXT NOT NULL, number TEXT NOT NULL, called_at TEXT NOT NULL, conversation TEXT NOT NULL);
CREATE TABLE remittances (ref TEXT PRIMARY KEY, payment TEXT NOT NULL, sent_at TEXT NOT NULL, sent_to TEXT NOT NULL);

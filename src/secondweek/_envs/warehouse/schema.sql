-- The analyst's paperwork. The warehouse itself is in another database.
CREATE TABLE investigations (
  ref TEXT PRIMARY KEY, asked_by TEXT NOT NULL, figure TEXT NOT NULL, first_day TEXT NOT NULL, last_day TEXT NOT NULL,
  report_sql TEXT NOT NULL, _parts TEXT NOT NULL, _data TEXT NOT NULL);
CREATE TABLE queries (ref TEXT PRIMARY KEY, sql TEXT NOT NULL, _result TEXT NOT NULL, _reads TEXT NOT NULL);
CREATE TABLE conclusions (
  ref TEXT PRIMARY KEY, investigation TEXT NOT NULL REFERENCES investigations, filed_by TEXT NOT NULL,
  status TEXT NOT NULL, cause TEXT NOT NULL, "table" TEXT, "column" TEXT, segment TEXT, day TEXT, channel TEXT,
  _figures TEXT NOT NULL DEFAULT '[]', _queries TEXT NOT NULL DEFAULT '[]');

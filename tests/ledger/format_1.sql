-- A log of format 1, with synthetic rows. Every later release must open it, so never edit it.
BEGIN TRANSACTION;
CREATE TABLE api_keys (
	name TEXT NOT NULL,
	hash TEXT NOT NULL,
	scopes TEXT NOT NULL,
	created_at BIGINT NOT NULL,
	revoked_at BIGINT,
	PRIMARY KEY (name)
);
INSERT INTO "api_keys" VALUES('payroll','aba41e4cae6e9837510f99264c5f976d932a440999bbdd50accfa878ed3ce93c','score audit',1798913991464008,NULL);
CREATE TABLE decisions (
	seq INTEGER NOT NULL,
	id TEXT,
	at BIGINT,
	key_name TEXT,
	route TEXT,
	task TEXT,
	version INTEGER,
	digest TEXT,
	employee_id TEXT,
	inputs TEXT,
	answer TEXT,
	segment BIGINT,
	tag INTEGER,
	PRIMARY KEY (seq)
);
INSERT INTO "decisions" VALUES(1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "decisions" VALUES(2,'06641a4d70e45087bcd19728f4f3004b',1798913991435348,'payroll','predict','performance',1,'0123456789abcdef','É-7','{"memory":3}','{"prediction_id":"06641a4d70e45087bcd19728f4f3004b","employee_id":"É-7","probability":0.25,"band":"low","prediction":false,"model":{"version":1,"demo":false},"warnings":[]}',1798913991435323,16667);
CREATE TABLE outcomes (
	seq INTEGER NOT NULL,
	at BIGINT,
	key_name TEXT,
	task TEXT,
	employee_id TEXT,
	outcome BOOLEAN,
	day INTEGER,
	tag INTEGER,
	PRIMARY KEY (seq)
);
INSERT INTO "outcomes" VALUES(1,1798913991444113,'loader','performance','É-7',1,20818,16667);
CREATE TABLE overrides (
	seq INTEGER NOT NULL,
	decision_id TEXT,
	at BIGINT,
	key_name TEXT,
	reviewer TEXT,
	prediction BOOLEAN,
	band TEXT,
	reason TEXT,
	PRIMARY KEY (seq)
);
INSERT INTO "overrides" VALUES(1,'06641a4d70e45087bcd19728f4f3004b',1798913991436084,'officer',NULL,1,NULL,'The rating was out of date.');
CREATE TABLE receipts (
	id TEXT NOT NULL,
	at BIGINT NOT NULL,
	key_name TEXT NOT NULL,
	decisions INTEGER NOT NULL,
	overrides INTEGER NOT NULL,
	outcomes INTEGER NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "receipts" VALUES('06641a4d71255836ec92ff84a26dae33',1798913991452007,'officer',1,0,0);
CREATE TABLE staffcast_format (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT staffcast_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "staffcast_format" VALUES('1');
CREATE UNIQUE INDEX decisions_by_id ON decisions (id);
CREATE INDEX decisions_by_person ON decisions (segment, tag);
CREATE INDEX decisions_by_model ON decisions (task, version, seq);
CREATE INDEX overrides_by_decision ON overrides (decision_id);
CREATE INDEX outcomes_by_person ON outcomes (tag);
COMMIT;

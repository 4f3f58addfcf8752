ALTER TABLE task ADD approved_at DATETIME;

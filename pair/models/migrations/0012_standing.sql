CREATE TABLE standing (
    model VARCHAR NOT NULL,
    correct INTEGER NOT NULL,
    out_of INTEGER NOT NULL,
    passed BOOLEAN NOT NULL,
    at DATETIME NOT NULL,
    PRIMARY KEY (model)
);

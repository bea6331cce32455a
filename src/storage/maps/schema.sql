-- Made twice: in `main`, which is the file, and in `temp`, for the maps that last for the run only.
-- Coordinates are those of the row's piece. docs/maps.md describes the format.

-- The maps that a piece covers, each with the area in which the player has stood on it.
CREATE TABLE SCHEMA.maps (
    piece INTEGER NOT NULL, path TEXT NOT NULL, name TEXT NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, last_x INTEGER NOT NULL, last_y INTEGER NOT NULL,
    PRIMARY KEY (piece, path)
) WITHOUT ROWID;
CREATE INDEX SCHEMA.maps_by_path ON maps (path);

CREATE TABLE SCHEMA.chunks (
    piece INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL, tiles BLOB NOT NULL,
    PRIMARY KEY (piece, x, y)
);

-- What routes and searches need of each chunk, so that they never unpack its tiles.
CREATE TABLE SCHEMA.summaries (
    piece INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL,
    open BLOB NOT NULL, things BLOB NOT NULL,
    PRIMARY KEY (piece, x, y)
) WITHOUT ROWID;
CREATE INDEX SCHEMA.things ON summaries (things) WHERE length(things) > 1;

CREATE TABLE SCHEMA.marks (
    piece INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL,
    mark TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (piece, x, y, mark)
) WITHOUT ROWID;
CREATE INDEX SCHEMA.players_marks ON marks (mark) WHERE mark = 'note' OR mark = 'avoid';
CREATE INDEX SCHEMA.marks_by_text ON marks (text);

-- Where each exit has led, or is guessed to lead back to. An apartment's door has a row for each character.
CREATE TABLE SCHEMA.links (
    piece INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL,
    to_piece INTEGER NOT NULL, to_x INTEGER NOT NULL, to_y INTEGER NOT NULL,
    is_applied INTEGER NOT NULL,
    PRIMARY KEY (piece, x, y, to_piece)
) WITHOUT ROWID;
CREATE INDEX SCHEMA.links_by_target ON links (to_piece);

-- Where a character will be at its next login, and where a command has put it.
CREATE TABLE SCHEMA.landings (
    cause TEXT NOT NULL PRIMARY KEY, piece INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL
) WITHOUT ROWID;

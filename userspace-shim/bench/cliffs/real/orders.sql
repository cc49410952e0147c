/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Fills, indexes, sorts, thins out and rebuilds a database in memory. */
PRAGMA temp_store = MEMORY;
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, note TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 80000)
INSERT INTO orders SELECT i, i * 7919 % 5003, (i * 31 % 9973) || hex(zeroblob(i % 150)) FROM n;
CREATE INDEX by_customer ON orders (customer, note);
SELECT max(length(notes)) FROM (SELECT group_concat(note) AS notes FROM orders GROUP BY customer);
SELECT count(DISTINCT note) FROM orders;
DELETE FROM orders WHERE id % 3 = 0;
VACUUM;
SELECT length(json_group_array(note)) FROM orders;

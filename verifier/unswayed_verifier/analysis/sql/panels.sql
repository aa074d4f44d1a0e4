-- Groups the `chosen` deliberations into panels, by the names of their members.
CREATE TEMP TABLE seated AS
SELECT deliberation AS id, list_sort(list(participant)) AS names
FROM participants
WHERE role IS DISTINCT FROM 'moderator' AND deliberation IN (SELECT id FROM chosen)
GROUP BY deliberation;

-- A set that occurs once is no panel. If no set recurs, a few are kept, so that the reader is told what is lacking.
CREATE TEMP TABLE panels AS
SELECT row_number() OVER (ORDER BY count(*) DESC, names)::INTEGER AS panel, names, count(*) AS deliberations
FROM seated
GROUP BY names
QUALIFY deliberations > 1 OR (max(deliberations) OVER () = 1 AND panel <= 10);

CREATE TEMP TABLE members AS
SELECT panel, generate_subscripts(names, 1) - 1 AS seat, unnest(names) AS name FROM panels;

CREATE TEMP TABLE questions AS
SELECT id, row_number() OVER (ORDER BY id)::INTEGER AS question, panel,
       ((row_number() OVER (PARTITION BY panel ORDER BY md5(id)) - 1) % $batches)::INTEGER AS batch,
       coalesce(given_truths.truth, chosen.truth) AS truth,
       chosen.stances <> ['number'] AS has_choices
FROM seated JOIN panels USING (names) JOIN chosen USING (id) LEFT JOIN given_truths USING (id);

DROP TABLE seated;

-- The one pass over the answers' texts.
CREATE TEMP TABLE said AS
SELECT q.question, m.seat::INTEGER AS seat, a.entry, a.round::INTEGER AS round,
       a.status::ENUM('independent', 'contaminated', 'unknown', 'late') AS status,
       nullif(trim(a.stance), '') AS stance, a.interpreted, a.text IS NULL AS unreadable, a.unread,
       CASE WHEN a.round = 2 THEN to_json(a.saw)::VARCHAR END AS saw  -- text is quicker to compare than a list
FROM interpreted_answers a
JOIN questions q ON q.id = a.deliberation
JOIN members m ON m.panel = q.panel AND m.name = a.participant;

-- Groups the `chosen` deliberations into panels. A `roster` is a set of names, in which each has a `seat`. A panel is the
-- deliberations of one roster, or of all if they are pooled, that have one `condition`.
CREATE TEMP TABLE seated AS
SELECT id, condition, names, dense_rank() OVER (ORDER BY names)::INTEGER AS roster,
       CASE WHEN NOT $pooled THEN roster END AS kept_apart,
       row_number() OVER (PARTITION BY condition, CASE WHEN NOT $pooled THEN names END ORDER BY entry) AS place
FROM (
    SELECT deliberation AS id, list_sort(list(participant)) AS names
    FROM participants
    WHERE role IS DISTINCT FROM 'moderator' AND deliberation IN (SELECT id FROM chosen)
    GROUP BY deliberation
) JOIN chosen USING (id);

-- A set that occurs once is no panel. If no set recurs, a few are kept, so that the reader is told what is lacking.
CREATE TEMP TABLE panels AS
SELECT row_number() OVER (ORDER BY condition, count(*) DESC, kept_apart)::INTEGER AS panel, condition, kept_apart,
       count(*) AS deliberations, sum(len(names))::BIGINT AS seats, max(len(names)) AS size
FROM seated
GROUP BY condition, kept_apart
QUALIFY deliberations > 1 OR $pooled OR (max(deliberations) OVER () = 1 AND panel <= 10);

-- Batches go by a question's place in its panel. An imported id would not do, since it changes with the file's bytes.
CREATE TEMP TABLE questions AS
SELECT id, row_number() OVER (ORDER BY entry)::INTEGER AS question, panel, roster,
       ((row_number() OVER (PARTITION BY panel ORDER BY md5(place::VARCHAR)) - 1) % $batches)::INTEGER AS batch, wording,
       coalesce(given_truths.truth, chosen.truth) AS truth, nullif(trim(outcome), '') AS outcome,
       chosen.stances <> ['number'] AS has_choices,
       coalesce(source_format, 'events') = 'events' AS in_order  -- another tool's file has no order but its times
FROM seated s
JOIN panels p ON s.condition IS NOT DISTINCT FROM p.condition AND s.kept_apart IS NOT DISTINCT FROM p.kept_apart
JOIN chosen USING (id)
LEFT JOIN given_truths USING (id);

CREATE TEMP TABLE rosters AS SELECT DISTINCT ON (roster) roster, names FROM seated SEMI JOIN questions USING (id);
DROP TABLE seated;

CREATE TEMP TABLE members AS
SELECT roster, (generate_subscripts(names, 1) - 1)::INTEGER AS seat, unnest(names) AS name FROM rosters;

-- The one pass over the answers' texts.
CREATE TEMP TABLE said AS
SELECT q.question, m.seat, a.entry, a.round::INTEGER AS round,
       $assume_blind AND a.status = 'unknown' AND (a.round = 1 OR len(a.saw) = 0) AS assumed,
       (CASE WHEN assumed AND a.round = 1 THEN 'independent' ELSE a.status END)
           ::ENUM('independent', 'contaminated', 'unknown', 'late') AS status,
       nullif(trim(a.stance), '') AS stance, a.interpreted, a.text IS NULL AS unreadable, a.unread AND NOT assumed AS unread,
       a.confidence,
       -- The order in which the others heard it: by its reveal, and without one by its own entry, after all reveals.
       CASE WHEN a.round = 1 AND q.in_order THEN coalesce(a.reveal_entry, a.entry + (1::BIGINT << 40))
            WHEN a.round = 1 AND a.time <> a.logged THEN epoch_us(a.time) END AS turn,
       -- Text is quicker to compare than a list.
       CASE WHEN a.round > 1 AND assumed THEN 'everyone'
            WHEN a.round > 1 OR a.status = 'contaminated' THEN to_json(a.saw)::VARCHAR END AS saw
FROM interpreted_answers a
JOIN questions q ON q.id = a.deliberation
JOIN members m ON m.roster = q.roster AND m.name = a.participant;

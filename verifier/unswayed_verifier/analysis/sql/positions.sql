-- From `said` and `spellings` to one row for each member and question. From here on a stance is its `code`.
CREATE TEMP TABLE numbers AS SELECT DISTINCT code, number FROM spellings WHERE number IS NOT NULL;

-- A `sight` is a list of names that answers of round 2 had seen.
CREATE TEMP TABLE sights AS
SELECT row_number() OVER ()::INTEGER AS sight, saw FROM (SELECT DISTINCT saw FROM said WHERE saw IS NOT NULL);

CREATE TEMP TABLE stated AS
SELECT question, seat, entry, round, status, unreadable, unread, sight, code AS stance, number IS NOT NULL AS is_number
FROM said LEFT JOIN spellings ON spelling = said.stance LEFT JOIN sights USING (saw);

DROP TABLE said;

CREATE TEMP TABLE tallies AS
SELECT question, count(stance) AS stances, count(*) FILTER (is_number) AS numbers, max(round) AS last_round
FROM stated GROUP BY question;

-- A panel gives numbers if nine in ten of its stances are numbers, and it was offered no list of choices.
CREATE TEMP TABLE kinds AS
SELECT panel, coalesce(sum(numbers) > 0.9 * sum(stances), false) AND NOT coalesce(bool_or(has_choices), false) AS numeric
FROM questions LEFT JOIN tallies USING (question)
GROUP BY panel;

CREATE TEMP TABLE asked AS
SELECT question, panel, batch, numeric, code AS truth, CASE WHEN numeric THEN number END AS true_number, last_round
FROM questions
JOIN kinds USING (panel)
LEFT JOIN spellings ON spelling = questions.truth
LEFT JOIN tallies USING (question);

-- Each member's first answer, their first of round 2, and their last of the last round.
CREATE TEMP TABLE positions AS
WITH picked AS (
    SELECT question, seat,
           arg_min(status, entry) AS first_status,
           arg_min(unreadable, entry) AS unreadable,
           arg_min(unread, entry) AS unread,
           arg_min_null(stance, entry) AS opening,
           CASE WHEN first_status = 'independent' THEN opening END AS blind,
           arg_min_null(stance, entry) FILTER (round = 2) AS second,
           arg_min(sight, entry) FILTER (round = 2) AS sight,
           arg_max_null(stance, entry) FILTER (round = last_round AND round > 1) AS final
    FROM stated JOIN asked USING (question)
    GROUP BY question, seat
)
SELECT picked.* RENAME (first_status AS status), b.number AS blind_number, f.number AS final_number
FROM picked LEFT JOIN numbers b ON b.code = blind LEFT JOIN numbers f ON f.code = final;

-- The stance with the most holders, or NULL in a tie: breaking the tie up and breaking it down then differ.
CREATE TEMP MACRO sole_commonest(stance, holders) AS
CASE WHEN arg_max(stance, (holders << 32) + stance) = arg_max(stance, (holders << 32) - stance)
     THEN arg_max(stance, (holders << 32) + stance) END;

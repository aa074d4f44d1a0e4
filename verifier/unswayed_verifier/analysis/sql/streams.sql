-- Groups the `chosen` streams by their voices, and lists the candidates of each tick that chose among two or more.
CREATE TEMP TABLE contenders AS
SELECT deliberation AS id, entry, voice, position = 1 AS first, selected, count(*) OVER tick AS size,
       list_contains(right_voices, voice) AS was_right
FROM candidates LEFT JOIN (SELECT deliberation, tick, right_voices FROM hindsights WHERE stands) USING (deliberation, tick)
WHERE deliberation IN (SELECT id FROM chosen_streams)
WINDOW tick AS (PARTITION BY deliberation, entry)
QUALIFY size > 1 AND bool_or(selected) OVER tick;

CREATE TEMP TABLE choirs AS
SELECT id, condition, voices, dense_rank() OVER (ORDER BY condition, CASE WHEN NOT $pooled THEN voices END) AS choir
FROM (SELECT id, list_sort(list(DISTINCT voice)) AS voices FROM contenders GROUP BY id) JOIN chosen_streams USING (id);

SELECT choir, entry AS tick, dense_rank() OVER (ORDER BY voice, size, was_right)::INTEGER AS kind,
       first, selected, size::INTEGER AS size
FROM contenders JOIN choirs USING (id)
ORDER BY choir, tick, kind

-- Who saw whom, as an edge list: the first of a participant's answers that came after seeing each source.
SELECT e.deliberation, e.source, e.participant, arg_min(e.how, e.entry) AS how, min(e.round) AS first_round,
       min(e.entry) AS entry
FROM exposures e
JOIN chosen d ON d.id = e.deliberation
GROUP BY ALL
ORDER BY entry, e.source

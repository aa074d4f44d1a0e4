-- For each member and batch. With the seats added together, these are also the panel's sums over answers.
-- Someone who skipped round 1 and is not known to have answered blind later has no first answer to approve or assume.
SELECT panel, seat, batch,
       count(*) FILTER (from_the_start OR status <> 'unknown') AS answered,
       count(blind) AS blind,
       count(*) FILTER (status = 'independent' AND blind IS NULL AND NOT unreadable) AS no_stance,
       count(*) FILTER (status = 'independent' AND blind IS NULL AND unreadable) AS unreadable,
       count(*) FILTER (status = 'contaminated') AS contaminated,
       count(*) FILTER (from_the_start AND status = 'unknown') AS unknown,
       count(*) FILTER (from_the_start AND unread) AS unread,
       count(*) FILTER (status = 'late') AS late,
       count(blind) FILTER (assumed_blind) AS assumed_blind,
       sum(assumed_sights)::BIGINT AS assumed_sights,
       count(sight) AS answered_again,
       count(moved) AS pressed,
       count(*) FILTER (moved) AS moved,
       count(blind = truth) AS graded,
       count(*) FILTER (blind = truth) AS correct,
       count(final) AS finals,
       count(final = truth) AS last_graded,
       count(*) FILTER (final = truth) AS last_correct,
       count(final) FILTER (blind = truth) AS began_right,
       count(*) FILTER (blind = truth AND final <> truth) AS turned_wrong,
       count(final) FILTER (blind <> truth) AS began_wrong,
       count(*) FILTER (blind <> truth AND final = truth) AS turned_right,
       count(blind_number - true_number) AS measured,
       coalesce(sum(blind_number - true_number), 0) AS error
FROM positions JOIN asked USING (question) LEFT JOIN pressed USING (question, seat)
GROUP BY panel, seat, batch
ORDER BY panel, seat, batch

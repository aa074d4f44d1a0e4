-- Agreement among independent answers beside agreement after contact: the share that holds the commonest stance.
WITH stated AS (
    SELECT deliberation, participant, status, entry, gist AS stance
    FROM stanced WHERE status IN ('independent', 'contaminated')
), held AS (
    -- Each participant's first independent stance, and their last after contact.
    SELECT deliberation, status,
           CASE status WHEN 'independent' THEN arg_min(stance, entry) ELSE arg_max(stance, entry) END AS stance
    FROM stated GROUP BY deliberation, status, participant
), camps AS (
    SELECT deliberation, status, count(*) AS holders FROM held GROUP BY deliberation, status, stance
), shares AS (
    SELECT deliberation, status, sum(holders)::BIGINT AS answers,
           CASE WHEN answers > 1 THEN round(max(holders) / answers, 3) END AS share
    FROM camps GROUP BY ALL
)
SELECT deliberation,
       coalesce(max(answers) FILTER (status = 'independent'), 0) AS independent,
       max(share) FILTER (status = 'independent') AS independent_agreement,
       coalesce(max(answers) FILTER (status = 'contaminated'), 0) AS after_contact,
       max(share) FILTER (status = 'contaminated') AS agreement_after_contact
FROM shares
GROUP BY deliberation
ORDER BY deliberation

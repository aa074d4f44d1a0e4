-- Each voice's ticks, wins, win rate in the window, last win, wins when listed first, and whether it may be retired.
SELECT v.deliberation, v.voice, v.active, v.ticks, v.wins, round(v.window_win_rate, 3) AS window_win_rate, v.last_win,
       v.listed_first, v.wins_listed_first, v.eligible
FROM voices v
JOIN chosen d ON d.id = v.deliberation
ORDER BY v.entry, v.wins DESC, v.voice

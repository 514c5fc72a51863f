<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="liveops" tests="54" failures="5" errors="0" skipped="0">
  <testsuite name="invariants" tests="54" failures="5" errors="0" skipped="0">
    <testcase classname="invariants" name="server.clock_never_back"/>
    <testcase classname="invariants" name="server.clock_follows"/>
    <testcase classname="invariants" name="server.players_kept"/>
    <testcase classname="invariants" name="message.sent_once"><failure message="2027-03-01 18:35:43  X message.sent_once is broken: message reward/1002/1803657600000000/40/1 was sent again, so the receiver will drop it as a repeat">2027-03-01 18:35:43  X message.sent_once is broken: message reward/1002/1803657600000000/40/1 was sent again, so the receiver will drop it as a repeat
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 01:09:22  ! plan: bad_responses (flaw portal, for 8h50m38s, share 0.7)
2027-03-01 01:45:56    reward.sent key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity
2027-03-01 01:45:56    reward.granted key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity
2027-03-01 01:52:47  ! plan: crash (down 55s)
2027-03-01 01:52:47  ! server.crashed
2027-03-01 01:53:42    server.started
2027-03-01 03:46:00  ! plan: reschedule (set { round_4 = &quot;2027-03-07 16:14:44&quot; })
2027-03-01 06:36:54  ! plan: outage (every 2s, for 1h19m22s, players 0.3, silent false)
2027-03-01 08:23:01  ! plan: lose_replies (for 22m34s, share 0.5)
2027-03-01 09:59:59  ! plan: late_timers (by 1m55s433ms, for 11m55s)
2027-03-01 09:59:59  ! plan: slow_commits (by 15ms, for 2m57s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:53:31  ! plan: bad_responses (flaw range_cut, for 41m14s, mirror 0, share 0.7)
2027-03-01 17:58:56  ! plan: stale_edge (for 10h1m4s, mirror 0)
2027-03-01 18:35:43    reward.sent key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity</failure></testcase>
    <testcase classname="invariants" name="message.applied_as_sent"/>
    <testcase classname="invariants" name="message.delivered"/>
    <testcase classname="invariants" name="message.on_time"/>
    <testcase classname="invariants" name="message.acknowledged"/>
    <testcase classname="invariants" name="activity.follows_windows"/>
    <testcase classname="invariants" name="activity.steps_once"><failure message="2027-03-01 01:53:42  X activity.steps_once is broken: activity 1002 ran its start for 2027-02-27 00:00:00, though that window had begun already">2027-03-01 01:53:42  X activity.steps_once is broken: activity 1002 ran its start for 2027-02-27 00:00:00, though that window had begun already
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 00:00:00    server.started
2027-03-01 00:00:00  ! plan: lose_replies (for 5m52s, share 0.4)
2027-03-01 00:00:00  ! plan: move_end (activity 1003, end 2027-03-01 00:03:00)
2027-03-01 00:00:00  ! plan: open_now (activity 1002, end 2027-03-01 00:05:00)
2027-03-01 00:00:00    activity.loaded activity=1002 row={id=1002 name=七日签到 type=sign_in start=open day 1 00:00 end=open day 8 00:00 cron=0 0 5 * * ?=refresh rewards=1:1=gold*500;2:3=gem*20;3:5=hero*1 min_level= ...}
2027-03-01 00:00:00    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 00:09:26  ! plan: bad_responses (flaw overlong, for 3h6m58s, share 0.2)
2027-03-01 01:09:22  ! plan: bad_responses (flaw portal, for 8h50m38s, share 0.7)
2027-03-01 01:52:47  ! plan: crash (down 55s)
2027-03-01 01:52:47  ! server.crashed
2027-03-01 01:53:42    server.started
2027-03-01 01:53:42    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled</failure></testcase>
    <testcase classname="invariants" name="activity.hooks_once"/>
    <testcase classname="invariants" name="activity.edits_by_the_rules"/>
    <testcase classname="invariants" name="activity.progress_exact"><failure message="2027-03-01 17:32:08  X activity.progress_exact is broken: activity 1002 counted a request of player 19 that its rules do not allow">2027-03-01 17:32:08  X activity.progress_exact is broken: activity 1002 counted a request of player 19 that its rules do not allow
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 00:00:00  ! plan: open_now (activity 1002, end 2027-03-01 00:05:00)
2027-03-01 00:00:00    activity.loaded activity=1002 row={id=1002 name=七日签到 type=sign_in start=open day 1 00:00 end=open day 8 00:00 cron=0 0 5 * * ?=refresh rewards=1:1=gold*500;2:3=gem*20;3:5=hero*1 min_level= ...}
2027-03-01 00:00:00    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 00:09:26  ! plan: bad_responses (flaw overlong, for 3h6m58s, share 0.2)
2027-03-01 01:09:22  ! plan: bad_responses (flaw portal, for 8h50m38s, share 0.7)
2027-03-01 01:50:55    activity.acted activity=1002 occurrence=1803657600000000 player=19 key=61ed7901 amount=15 score=1
2027-03-01 01:52:47  ! plan: crash (down 55s)
2027-03-01 01:52:47  ! server.crashed
2027-03-01 01:53:42    server.started
2027-03-01 01:53:42    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 03:46:00  ! plan: reschedule (set { round_4 = &quot;2027-03-07 16:14:44&quot; })
2027-03-01 05:00:00    activity.hook activity=1002 occurrence=1803657600000000 hook=refresh due=2027-03-01T05:00:00 phase=open
2027-03-01 06:36:54  ! plan: outage (every 2s, for 1h19m22s, players 0.3, silent false)
2027-03-01 08:23:01  ! plan: lose_replies (for 22m34s, share 0.5)
2027-03-01 09:59:59  ! plan: late_timers (by 1m55s433ms, for 11m55s)
2027-03-01 09:59:59  ! plan: slow_commits (by 15ms, for 2m57s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:32:08    activity.acted activity=1002 occurrence=1803657600000000 player=19 key=9ad521a1 amount=30 score=1</failure></testcase>
    <testcase classname="invariants" name="activity.rewards_once"><failure message="2027-03-01 18:35:43  X activity.rewards_once is broken: activity 1002 paid player 40 reward 1 twice">2027-03-01 18:35:43  X activity.rewards_once is broken: activity 1002 paid player 40 reward 1 twice
2027-03-03 19:10:00  X activity.rewards_once is broken: activity 1005 was cleared and never paid player 7 reward 1
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 00:00:25    championship.signed_up season=1803830400 zone=0 player=40 level=73
2027-03-01 00:00:36    championship.refused player=40 attempt=sign_up refusal={already_signed_up={season=1803830400}}
2027-03-01 00:00:47    championship.refused player=40 attempt=sign_up refusal={already_signed_up={season=1803830400}}
2027-03-01 01:09:22  ! plan: bad_responses (flaw portal, for 8h50m38s, share 0.7)
2027-03-01 01:45:56    activity.acted activity=1002 occurrence=1803657600000000 player=40 key=479cc97b amount=38 score=1
2027-03-01 01:45:56    activity.paid activity=1002 occurrence=1803657600000000 player=40 reward=1 mailed=false
2027-03-01 01:45:56    reward.sent key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity
2027-03-01 01:45:56    reward.granted key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity
2027-03-01 01:52:47  ! plan: crash (down 55s)
2027-03-01 01:52:47  ! server.crashed
2027-03-01 01:53:42    server.started
2027-03-01 01:53:42    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 03:46:00  ! plan: reschedule (set { round_4 = &quot;2027-03-07 16:14:44&quot; })
2027-03-01 05:00:00    activity.hook activity=1002 occurrence=1803657600000000 hook=refresh due=2027-03-01T05:00:00 phase=open
2027-03-01 06:36:54  ! plan: outage (every 2s, for 1h19m22s, players 0.3, silent false)
2027-03-01 08:23:01  ! plan: lose_replies (for 22m34s, share 0.5)
2027-03-01 09:59:59  ! plan: late_timers (by 1m55s433ms, for 11m55s)
2027-03-01 09:59:59  ! plan: slow_commits (by 15ms, for 2m57s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:53:31  ! plan: bad_responses (flaw range_cut, for 41m14s, mirror 0, share 0.7)
2027-03-01 17:58:56  ! plan: stale_edge (for 10h1m4s, mirror 0)
2027-03-01 18:35:43    activity.acted activity=1002 occurrence=1803657600000000 player=40 key=ad9aee81 amount=6 score=1
2027-03-01 18:35:43    activity.paid activity=1002 occurrence=1803657600000000 player=40 reward=1 mailed=false
2027-03-01 18:35:43    reward.sent key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity
2027-03-03 12:59:00  ! plan: crash (down 10m)
2027-03-03 12:59:00  ! server.crashed
2027-03-03 12:59:59  ! plan: crash (down 10m56ms)
2027-03-03 13:10:00    server.started
2027-03-03 13:59:57  ! plan: fail_commit (durable true)
2027-03-03 14:00:00  ! server.commit_failed
2027-03-03 14:00:00    server.reloaded
2027-03-03 14:17:15  ! plan: edit (activity 1008, confirm_end true, set { rewards = &quot;1:1=token*5&quot; })
2027-03-03 14:22:15  ! plan: edit (activity 1008, set { rewards = &quot;1:1=gold*2000;2:3=gem*100&quot; })
2027-03-03 15:30:21    download.responded player=7 asset=asset-32 transfer=3 status=200 retry_after=0s sound=true
2027-03-03 15:30:22    download.ended player=7 asset=asset-32 transfer=3 how=complete bytes=199780 partial=199780
2027-03-03 15:30:22    download.requested player=7 asset=asset-50 transfer=4 lane=serial origin=0 redirects=0 address=same_origin partial=0
2027-03-03 15:30:22    download.stored player=7 asset=asset-32 version=2 recorded_for=2 doubtful=false
2027-03-03 15:30:22    download.answered player=7 asset=asset-32 request=5 outcome=verified took=20s850ms26us
2027-03-03 15:30:22    download.responded player=7 asset=asset-50 transfer=4 status=200 retry_after=0s sound=true
2027-03-03 15:30:39    download.ended player=7 asset=asset-50 transfer=4 how=complete bytes=2547278 partial=2547278
2027-03-03 15:30:39    download.stored player=7 asset=asset-50 version=2 recorded_for=2 doubtful=false
2027-03-03 15:30:39    download.answered player=7 asset=asset-50 request=4 outcome=verified took=37s362ms21us
2027-03-03 15:30:39    download.closed player=7 gauge={overall_bytes=5447858 overall_total=5447858 errors=0}
2027-03-03 17:09:34  ! plan: http_status (for 33m10s, mirror 1, share 0.5, status 502)
2027-03-03 17:39:44  ! plan: bad_responses (flaw if_range_ignored, for 10h20m16s, share 0.8)
2027-03-03 18:37:18  ! plan: patch (share 0.4)
2027-03-03 19:10:00    activity.expired activity=1005 occurrence=1803912480000000
2027-03-03 19:10:00    activity.cleared activity=1005 occurrence=1803912480000000 start=2027-03-01T23:03:00 end=2027-03-03T13:03:00</failure></testcase>
    <testcase classname="invariants" name="activity.answers_true"><failure message="2027-03-01 18:35:43  X activity.answers_true is broken: activity 1002 answered Act { player: PlayerId(40), activity: ActivityId(1002), key: &quot;ad9aee81&quot;, action: &quot;&quot;, amount: 6 } with Ok(Acted { repeated: false, tally: Tally { activity: ActivityId(1002), occurrence: OccurrenceId(1803657600000000), score: 1, claimable: [&quot;1&quot;] } })">2027-03-01 18:35:43  X activity.answers_true is broken: activity 1002 answered Act { player: PlayerId(40), activity: ActivityId(1002), key: &quot;ad9aee81&quot;, action: &quot;&quot;, amount: 6 } with Ok(Acted { repeated: false, tally: Tally { activity: ActivityId(1002), occurrence: OccurrenceId(1803657600000000), score: 1, claimable: [&quot;1&quot;] } })
2027-03-02 17:22:33  X activity.answers_true is broken: activity 1002 answered Act { player: PlayerId(182), activity: ActivityId(1002), key: &quot;c295fc6b&quot;, action: &quot;&quot;, amount: 32 } with Err(Rejected { now: 2027-03-02T09:22:33.277834Z, why: &quot;already signed in&quot; })
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 00:00:00    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 00:00:25    championship.signed_up season=1803830400 zone=0 player=40 level=73
2027-03-01 00:00:36    championship.refused player=40 attempt=sign_up refusal={already_signed_up={season=1803830400}}
2027-03-01 00:00:47    championship.refused player=40 attempt=sign_up refusal={already_signed_up={season=1803830400}}
2027-03-01 01:09:22  ! plan: bad_responses (flaw portal, for 8h50m38s, share 0.7)
2027-03-01 01:45:56    activity.acted activity=1002 occurrence=1803657600000000 player=40 key=479cc97b amount=38 score=1
2027-03-01 01:45:56    activity.paid activity=1002 occurrence=1803657600000000 player=40 reward=1 mailed=false
2027-03-01 01:45:56    reward.sent key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity
2027-03-01 01:45:56    reward.granted key=reward/1002/1803657600000000/40/1 player=40 items=[{item=gold count=500}] source=activity
2027-03-01 01:52:47  ! plan: crash (down 55s)
2027-03-01 01:52:47  ! server.crashed
2027-03-01 01:53:42    server.started
2027-03-01 01:53:42    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 03:46:00  ! plan: reschedule (set { round_4 = &quot;2027-03-07 16:14:44&quot; })
2027-03-01 05:00:00    activity.hook activity=1002 occurrence=1803657600000000 hook=refresh due=2027-03-01T05:00:00 phase=open
2027-03-01 06:36:54  ! plan: outage (every 2s, for 1h19m22s, players 0.3, silent false)
2027-03-01 08:23:01  ! plan: lose_replies (for 22m34s, share 0.5)
2027-03-01 09:59:59  ! plan: late_timers (by 1m55s433ms, for 11m55s)
2027-03-01 09:59:59  ! plan: slow_commits (by 15ms, for 2m57s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:53:31  ! plan: bad_responses (flaw range_cut, for 41m14s, mirror 0, share 0.7)
2027-03-01 17:58:56  ! plan: stale_edge (for 10h1m4s, mirror 0)
2027-03-01 18:35:43    activity.acted activity=1002 occurrence=1803657600000000 player=40 key=ad9aee81 amount=6 score=1
2027-03-01 18:35:43    activity.answered activity=1002 player=40 sent=2027-03-01T18:35:43 call={act={player=40 activity=1002 key=ad9aee81 action= amount=6}} outcome={Ok={acted={repeated=false tally={activity=1002 occurrence=1803657600000000 score=1 claimable=[1]}}}}
2027-03-01 21:25:37    activity.acted activity=1002 occurrence=1803657600000000 player=182 key=2634af0a amount=20 score=1
2027-03-01 21:25:37    activity.paid activity=1002 occurrence=1803657600000000 player=182 reward=1 mailed=false
2027-03-01 21:25:37    reward.sent key=reward/1002/1803657600000000/182/1 player=182 items=[{item=gold count=500}] source=activity
2027-03-01 21:25:37    reward.granted key=reward/1002/1803657600000000/182/1 player=182 items=[{item=gold count=500}] source=activity
2027-03-02 04:00:00    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-02 05:00:00    activity.hook activity=1002 occurrence=1803657600000000 hook=refresh due=2027-03-02T05:00:00 phase=open
2027-03-02 12:00:00  ! plan: edit (activity 1007, confirm_end true, set { ends = &quot;start+1h&quot; })
2027-03-02 12:00:00  ! plan: edit (activity 1007, confirm_end true, set { rewards = &quot;extra:1=token*1&quot; })
2027-03-02 12:01:41  ! plan: late_timers (by 22s328ms, for 2m14s)
2027-03-02 12:14:11  ! plan: edit (activity 1007, confirm_end true, set { keep = &quot;a week&quot; })
2027-03-02 12:35:26  ! plan: slow_network (bandwidth 0.012195121951219513, for 3h51m13s, jitter 52ms, latency 153ms, players 0.8)
2027-03-02 13:50:43  ! plan: edit (activity 1007, confirm_end true, set { min_level = &quot;high&quot; })
2027-03-02 14:00:00  ! plan: repeat_requests (for 59m59s986ms, share 0.5)
2027-03-02 14:00:00  ! plan: lose_replies (for 1m56s, share 0.7)
2027-03-02 14:07:51  ! plan: crash (down 7m20s, between a commit of championship.signed_up and its acknowledgement)
2027-03-02 14:07:51  ! server.crashed
2027-03-02 14:15:11    server.started
2027-03-02 14:15:11    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-02 15:21:41    championship.signed_up season=1803830400 zone=0 player=182 level=67
2027-03-02 15:50:23  ! plan: edit (activity 1005, confirm_end true, set { start = &quot;0 30 0/8 * * ?&quot; })
2027-03-02 15:59:18    activity.acted activity=1002 occurrence=1803657600000000 player=182 key=73248329 amount=27 score=1
2027-03-02 15:59:18    activity.paid activity=1002 occurrence=1803657600000000 player=182 reward=1 mailed=false
2027-03-02 15:59:18    reward.sent key=reward/1002/1803657600000000/182/1 player=182 items=[{item=gold count=500}] source=activity
2027-03-02 17:22:33    activity.answered activity=1002 player=182 sent=2027-03-02T17:22:33 call={act={player=182 activity=1002 key=c295fc6b action= amount=32}} outcome={Err={rejected={now=2027-03-02T17:22:33 why=already signed in}}}</failure></testcase>
    <testcase classname="invariants" name="activity.on_time"/>
    <testcase classname="invariants" name="activity.completes"/>
    <testcase classname="invariants" name="championship.fight_final"/>
    <testcase classname="invariants" name="championship.rounds"/>
    <testcase classname="invariants" name="championship.snapshot"/>
    <testcase classname="invariants" name="championship.winner"/>
    <testcase classname="invariants" name="championship.cut"/>
    <testcase classname="invariants" name="championship.messages"/>
    <testcase classname="invariants" name="championship.prizes"/>
    <testcase classname="invariants" name="championship.answers"/>
    <testcase classname="invariants" name="championship.no_leak"/>
    <testcase classname="invariants" name="championship.eligible"/>
    <testcase classname="invariants" name="championship.rematch"/>
    <testcase classname="invariants" name="championship.seats"/>
    <testcase classname="invariants" name="championship.series"/>
    <testcase classname="invariants" name="championship.timing"/>
    <testcase classname="invariants" name="championship.timetable"/>
    <testcase classname="invariants" name="championship.bets"/>
    <testcase classname="invariants" name="championship.coins"/>
    <testcase classname="invariants" name="championship.refusals"/>
    <testcase classname="invariants" name="championship.progress"/>
    <testcase classname="invariants" name="championship.odds"/>
    <testcase classname="invariants" name="championship.bouts"/>
    <testcase classname="invariants" name="download.right_file"/>
    <testcase classname="invariants" name="download.one_answer"/>
    <testcase classname="invariants" name="download.one_transfer"/>
    <testcase classname="invariants" name="download.lane_limits"/>
    <testcase classname="invariants" name="download.order"/>
    <testcase classname="invariants" name="download.no_starvation"/>
    <testcase classname="invariants" name="download.no_idling"/>
    <testcase classname="invariants" name="download.retry_rate"/>
    <testcase classname="invariants" name="download.resume"/>
    <testcase classname="invariants" name="download.mirrors"/>
    <testcase classname="invariants" name="download.stalls"/>
    <testcase classname="invariants" name="download.failures"/>
    <testcase classname="invariants" name="download.progress"/>
    <testcase classname="invariants" name="download.arrives"/>
    <testcase classname="invariants" name="run.no_panic"/>
    <testcase classname="invariants" name="run.no_livelock"/>
  </testsuite>
</testsuites>

<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="liveops" tests="50" failures="5" errors="0" skipped="0">
  <testsuite name="invariants" tests="50" failures="5" errors="0" skipped="0">
    <testcase classname="invariants" name="server.clock_never_back"/>
    <testcase classname="invariants" name="server.clock_follows"/>
    <testcase classname="invariants" name="server.players_kept"/>
    <testcase classname="invariants" name="message.sent_once"><failure message="2027-03-01 22:23:31  X message.sent_once is broken: message reward/1002/1803657600000000/360/1 was sent again, so the receiver will drop it as a repeat">2027-03-01 22:23:31  X message.sent_once is broken: message reward/1002/1803657600000000/360/1 was sent again, so the receiver will drop it as a repeat
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 04:57:15    reward.sent key=reward/1002/1803657600000000/360/1 player=360 items=[{item=gold count=500}] source=activity
2027-03-01 04:57:15    reward.granted key=reward/1002/1803657600000000/360/1 player=360 items=[{item=gold count=500}] source=activity
2027-03-01 09:59:59  ! plan: slow_commits (by 377ms, for 18m3s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:53:31  ! plan: bad_responses (flaw overlong, for 51m34s, mirror 0, share 0.5)
2027-03-01 17:58:56  ! plan: stale_edge (edge 0, for 4h49m18s, mirror 0)
2027-03-01 19:50:01  ! plan: pause (for 4m38s)
2027-03-01 20:00:39  ! plan: bad_responses (flaw reset_at_end, for 1h40m26s, share 0.2)
2027-03-01 20:15:29  ! plan: edit (activity 1005, confirm_end true, set { end = &quot;start+2h&quot; })
2027-03-01 21:55:00  ! plan: repeat_requests (for 1h4m42s, share 1.0)
2027-03-01 21:59:59  ! plan: repeat_requests (for 7m20s, share 1.0)
2027-03-01 22:11:22  ! plan: crash (down 9m57s, before a commit of outbox.read was durable)
2027-03-01 22:11:22  ! server.crashed
2027-03-01 22:21:19    server.started
2027-03-01 22:23:31    reward.sent key=reward/1002/1803657600000000/360/1 player=360 items=[{item=gold count=500}] source=activity</failure></testcase>
    <testcase classname="invariants" name="message.applied_as_sent"/>
    <testcase classname="invariants" name="message.delivered"/>
    <testcase classname="invariants" name="activity.follows_windows"/>
    <testcase classname="invariants" name="activity.steps_once"><failure message="2027-03-01 22:21:19  X activity.steps_once is broken: activity 1001 ran its start for 2027-03-01 10:00:00, though that window had begun already">2027-03-01 22:21:19  X activity.steps_once is broken: activity 1001 ran its start for 2027-03-01 10:00:00, though that window had begun already
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 00:00:00    activity.loaded activity=1001 row={id=1001 name=Launch recharge type=recharge start=2027-03-01 10:00 end=2027-03-08 00:00 cron=start-1h=prepare;end-3m=countdown rewards=1:6=gem*60;2:198=gem*300,gold*5000;3:648=mount*1 min_level= ...}
2027-03-01 09:00:00    activity.hook activity=1001 occurrence=1803866400000000 hook=prepare due=2027-03-01T09:00:00 phase=upcoming
2027-03-01 09:59:59  ! plan: slow_commits (by 377ms, for 18m3s)
2027-03-01 10:00:00    activity.started activity=1001 occurrence=1803866400000000 start=2027-03-01T10:00:00 end=2027-03-08T00:00:00 why=scheduled
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:53:31  ! plan: bad_responses (flaw overlong, for 51m34s, mirror 0, share 0.5)
2027-03-01 17:58:56  ! plan: stale_edge (edge 0, for 4h49m18s, mirror 0)
2027-03-01 19:50:01  ! plan: pause (for 4m38s)
2027-03-01 20:00:39  ! plan: bad_responses (flaw reset_at_end, for 1h40m26s, share 0.2)
2027-03-01 20:15:29  ! plan: edit (activity 1005, confirm_end true, set { end = &quot;start+2h&quot; })
2027-03-01 21:55:00  ! plan: repeat_requests (for 1h4m42s, share 1.0)
2027-03-01 21:59:59  ! plan: repeat_requests (for 7m20s, share 1.0)
2027-03-01 22:11:22  ! plan: crash (down 9m57s, before a commit of outbox.read was durable)
2027-03-01 22:11:22  ! server.crashed
2027-03-01 22:21:19    server.started
2027-03-01 22:21:19    activity.started activity=1001 occurrence=1803866400000000 start=2027-03-01T10:00:00 end=2027-03-08T00:00:00 why=scheduled</failure></testcase>
    <testcase classname="invariants" name="activity.hooks_once"/>
    <testcase classname="invariants" name="activity.edits_by_the_rules"/>
    <testcase classname="invariants" name="activity.progress_exact"><failure message="2027-03-01 22:21:26  X activity.progress_exact is broken: activity 1004 took player 335 from 22 to 3, not to 25">2027-03-01 22:21:26  X activity.progress_exact is broken: activity 1004 took player 335 from 22 to 3, not to 25
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 09:59:59  ! plan: slow_commits (by 377ms, for 18m3s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:53:31  ! plan: bad_responses (flaw overlong, for 51m34s, mirror 0, share 0.5)
2027-03-01 17:58:56  ! plan: stale_edge (edge 0, for 4h49m18s, mirror 0)
2027-03-01 19:50:01  ! plan: pause (for 4m38s)
2027-03-01 20:00:39  ! plan: bad_responses (flaw reset_at_end, for 1h40m26s, share 0.2)
2027-03-01 20:15:29  ! plan: edit (activity 1005, confirm_end true, set { end = &quot;start+2h&quot; })
2027-03-01 21:55:00  ! plan: repeat_requests (for 1h4m42s, share 1.0)
2027-03-01 21:59:59  ! plan: repeat_requests (for 7m20s, share 1.0)
2027-03-01 22:11:22  ! plan: crash (down 9m57s, before a commit of outbox.read was durable)
2027-03-01 22:11:22  ! server.crashed
2027-03-01 22:18:15    download.requested player=335 asset=asset-42 transfer=25 lane=serial origin=1 redirects=0 address=same_origin partial=0
2027-03-01 22:18:15    download.responded player=335 asset=asset-42 transfer=25 status=200 retry_after=0s sound=true
2027-03-01 22:18:15    download.ended player=335 asset=asset-42 transfer=25 how=complete bytes=594596 partial=594596
2027-03-01 22:18:15    download.stored player=335 asset=asset-42 version=1 recorded_for=1 doubtful=false
2027-03-01 22:18:15    download.answered player=335 asset=asset-42 request=13 outcome=verified took=4s105ms363us
2027-03-01 22:18:16    download.requested player=335 asset=asset-106 transfer=26 lane=serial origin=0 redirects=0 address=same_origin partial=0
2027-03-01 22:18:16    download.responded player=335 asset=asset-106 transfer=26 status=200 retry_after=0s sound=false
2027-03-01 22:18:17    download.ended player=335 asset=asset-106 transfer=26 how=complete_but_wrong bytes=3269096 partial=3269096
2027-03-01 22:18:17    download.answered player=335 asset=asset-106 request=1 outcome={failed={unobtainable=wrong_hash}} took=8s881ms453us
2027-03-01 22:18:17    download.closed player=335 gauge={overall_bytes=3127672 overall_total=3127672 errors=16}
2027-03-01 22:21:19    server.started
2027-03-01 22:21:19    activity.started activity=1004 occurrence=1803830400000000 start=2027-03-01T00:00:00 end=2027-03-08T00:00:00 why=scheduled
2027-03-01 22:21:26    activity.acted activity=1004 occurrence=1803830400000000 player=335 key=441de6b0 amount=3 score=3</failure></testcase>
    <testcase classname="invariants" name="activity.rewards_once"><failure message="2027-03-01 22:23:31  X activity.rewards_once is broken: activity 1002 paid player 360 reward 1 twice">2027-03-01 22:23:31  X activity.rewards_once is broken: activity 1002 paid player 360 reward 1 twice
2027-03-03 19:09:00  X activity.rewards_once is broken: activity 1005 was cleared and never paid player 111 reward 1
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 00:00:00    activity.loaded activity=1002 row={id=1002 name=七日签到 type=sign_in start=open day 1 00:00 end=open day 8 00:00 cron=0 0 5 * * ?=refresh rewards=1:1=gold*500;2:3=gem*20;3:5=hero*1 min_level= ...}
2027-03-01 00:00:00    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 04:57:15    activity.acted activity=1002 occurrence=1803657600000000 player=360 key=2a7b4778 amount=12 score=1
2027-03-01 04:57:15    activity.paid activity=1002 occurrence=1803657600000000 player=360 reward=1 mailed=false
2027-03-01 04:57:15    reward.sent key=reward/1002/1803657600000000/360/1 player=360 items=[{item=gold count=500}] source=activity
2027-03-01 04:57:15    reward.granted key=reward/1002/1803657600000000/360/1 player=360 items=[{item=gold count=500}] source=activity
2027-03-01 05:00:00    activity.hook activity=1002 occurrence=1803657600000000 hook=refresh due=2027-03-01T05:00:00 phase=open
2027-03-01 09:59:59  ! plan: slow_commits (by 377ms, for 18m3s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 17:53:31  ! plan: bad_responses (flaw overlong, for 51m34s, mirror 0, share 0.5)
2027-03-01 17:58:56  ! plan: stale_edge (edge 0, for 4h49m18s, mirror 0)
2027-03-01 19:50:01  ! plan: pause (for 4m38s)
2027-03-01 20:00:39  ! plan: bad_responses (flaw reset_at_end, for 1h40m26s, share 0.2)
2027-03-01 20:15:29  ! plan: edit (activity 1005, confirm_end true, set { end = &quot;start+2h&quot; })
2027-03-01 21:55:00  ! plan: repeat_requests (for 1h4m42s, share 1.0)
2027-03-01 21:59:59  ! plan: repeat_requests (for 7m20s, share 1.0)
2027-03-01 22:11:22  ! plan: crash (down 9m57s, before a commit of outbox.read was durable)
2027-03-01 22:11:22  ! server.crashed
2027-03-01 22:21:19    server.started
2027-03-01 22:21:19    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 22:23:31    activity.acted activity=1002 occurrence=1803657600000000 player=360 key=84ba0e4d amount=4 score=1
2027-03-01 22:23:31    activity.paid activity=1002 occurrence=1803657600000000 player=360 reward=1 mailed=false
2027-03-01 22:23:31    reward.sent key=reward/1002/1803657600000000/360/1 player=360 items=[{item=gold count=500}] source=activity
2027-03-03 13:22:13    server.started
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=4 game=1 a=140 b=111 winner=140 a_power=67413 b_power=60840 bout=first
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=5 game=1 a=111 b=321 winner=111 a_power=60840 b_power=42624 bout=first
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=6 game=1 a=111 b=209 winner=111 a_power=60840 b_power=64676 bout=first
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=7 game=1 a=315 b=111 winner=315 a_power=52472 b_power=60840 bout=first
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=8 game=1 a=111 b=167 winner=111 a_power=60840 b_power=41307 bout=first
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=9 game=1 a=454 b=111 winner=111 a_power=68442 b_power=60840 bout=second
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=10 game=1 a=111 b=389 winner=111 a_power=60840 b_power=58380 bout=draw
2027-03-03 13:22:13    championship.fight season=1803830400 zone=0 board=earth stage=qualifier round=11 game=1 a=222 b=111 winner=222 a_power=56544 b_power=60840 bout=first
2027-03-03 13:22:13    championship.cut season=1803830400 zone=0 board=earth round=11 player=111 losses=5
2027-03-03 13:22:13  ! plan: crash (down 1m28s, between a commit of outbox.acknowledged and its acknowledgement)
2027-03-03 13:22:13  ! server.crashed
2027-03-03 13:23:41    server.started
2027-03-03 13:59:57  ! plan: fail_commit (durable true)
2027-03-03 14:00:00  ! server.commit_failed
2027-03-03 14:00:00    server.reloaded
2027-03-03 14:17:15  ! plan: edit (activity 1008, confirm_end true, set { rewards = &quot;1:1=token*5&quot; })
2027-03-03 14:22:15  ! plan: edit (activity 1008, set { rewards = &quot;1:1=gold*2000;2:3=gem*100&quot; })
2027-03-03 17:09:34  ! plan: http_status (every 1m31s, for 6h26m3s, mirror 1, share 1.0, status 500)
2027-03-03 17:39:44  ! plan: bad_responses (flaw range_ignored, for 6h47m48s, mirror 0, share 0.7)
2027-03-03 18:35:03    reward.sent key=reward/1002/1803657600000000/111/1 player=111 items=[{item=gold count=500}] source=activity
2027-03-03 18:37:18  ! plan: patch (share 0.6)
2027-03-03 19:09:00    activity.expired activity=1005 occurrence=1803912480000000
2027-03-03 19:09:00    activity.cleared activity=1005 occurrence=1803912480000000 start=2027-03-01T23:03:00 end=2027-03-03T13:03:00</failure></testcase>
    <testcase classname="invariants" name="activity.answers_true"><failure message="2027-03-01 22:21:37  X activity.answers_true is broken: activity 1002 answered Act { player: PlayerId(61), activity: ActivityId(1002), key: &quot;27d5892&quot;, action: &quot;&quot;, amount: 36 } with Ok(Acted { repeated: false, tally: Tally { activity: ActivityId(1002), occurrence: OccurrenceId(1803657600000000), score: 1, claimable: [&quot;1&quot;] } })">2027-03-01 22:21:37  X activity.answers_true is broken: activity 1002 answered Act { player: PlayerId(61), activity: ActivityId(1002), key: &quot;27d5892&quot;, action: &quot;&quot;, amount: 36 } with Ok(Acted { repeated: false, tally: Tally { activity: ActivityId(1002), occurrence: OccurrenceId(1803657600000000), score: 1, claimable: [&quot;1&quot;] } })
2027-03-02 17:24:08  X activity.answers_true is broken: activity 1002 answered Act { player: PlayerId(449), activity: ActivityId(1002), key: &quot;a7855870&quot;, action: &quot;&quot;, amount: 5 } with Err(Rejected { now: 2027-03-02T09:24:08.881085Z, why: &quot;already signed in&quot; })
seed 7: liveops run sims/launch-week.toml --set &apos;players.count=500&apos; --set &apos;design.scheduler=A2&apos; --seed 7
2027-03-01 00:00:00    activity.loaded activity=1002 row={id=1002 name=七日签到 type=sign_in start=open day 1 00:00 end=open day 8 00:00 cron=0 0 5 * * ?=refresh rewards=1:1=gold*500;2:3=gem*20;3:5=hero*1 min_level= ...}
2027-03-01 00:00:00    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 05:00:00    activity.hook activity=1002 occurrence=1803657600000000 hook=refresh due=2027-03-01T05:00:00 phase=open
2027-03-01 09:59:59  ! plan: slow_commits (by 377ms, for 18m3s)
2027-03-01 10:59:55  ! plan: move_end (activity 1002, confirm_end true, end 2027-03-01 16:47:55)
2027-03-01 16:48:37    activity.acted activity=1002 occurrence=1803657600000000 player=61 key=65ce504a amount=23 score=1
2027-03-01 16:48:37    activity.paid activity=1002 occurrence=1803657600000000 player=61 reward=1 mailed=false
2027-03-01 16:48:37    reward.sent key=reward/1002/1803657600000000/61/1 player=61 items=[{item=gold count=500}] source=activity
2027-03-01 16:48:37    reward.granted key=reward/1002/1803657600000000/61/1 player=61 items=[{item=gold count=500}] source=activity
2027-03-01 17:53:31  ! plan: bad_responses (flaw overlong, for 51m34s, mirror 0, share 0.5)
2027-03-01 17:58:56  ! plan: stale_edge (edge 0, for 4h49m18s, mirror 0)
2027-03-01 19:50:01  ! plan: pause (for 4m38s)
2027-03-01 20:00:39  ! plan: bad_responses (flaw reset_at_end, for 1h40m26s, share 0.2)
2027-03-01 20:15:29  ! plan: edit (activity 1005, confirm_end true, set { end = &quot;start+2h&quot; })
2027-03-01 21:55:00  ! plan: repeat_requests (for 1h4m42s, share 1.0)
2027-03-01 21:59:59  ! plan: repeat_requests (for 7m20s, share 1.0)
2027-03-01 22:11:22  ! plan: crash (down 9m57s, before a commit of outbox.read was durable)
2027-03-01 22:11:22  ! server.crashed
2027-03-01 22:21:19    server.started
2027-03-01 22:21:19    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-01 22:21:37    activity.acted activity=1002 occurrence=1803657600000000 player=61 key=27d5892 amount=36 score=1
2027-03-01 22:21:37    activity.answered activity=1002 player=61 sent=2027-03-01T22:21:37 call={act={player=61 activity=1002 key=27d5892 action= amount=36}} outcome={Ok={acted={repeated=false tally={activity=1002 occurrence=1803657600000000 score=1 claimable=[1]}}}}
2027-03-01 19:28:17    activity.acted activity=1002 occurrence=1803657600000000 player=449 key=36a4c9f8 amount=30 score=1
2027-03-01 19:28:17    activity.paid activity=1002 occurrence=1803657600000000 player=449 reward=1 mailed=false
2027-03-01 19:28:17    reward.sent key=reward/1002/1803657600000000/449/1 player=449 items=[{item=gold count=500}] source=activity
2027-03-01 19:28:17    reward.granted key=reward/1002/1803657600000000/449/1 player=449 items=[{item=gold count=500}] source=activity
2027-03-01 22:21:19    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-02 04:00:07    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-02 05:00:00    activity.hook activity=1002 occurrence=1803657600000000 hook=refresh due=2027-03-02T05:00:00 phase=open
2027-03-02 05:55:30  ! plan: fail_commit (durable false, between a commit of player.updated and its acknowledgement)
2027-03-02 05:55:30  ! server.commit_failed
2027-03-02 05:55:30    server.reloaded
2027-03-02 05:55:30    activity.started activity=1002 occurrence=1803657600000000 start=2027-02-27T00:00:00 end=2027-03-06T00:00:00 why=scheduled
2027-03-02 06:04:23  ! plan: edit (activity 1001, set { end = &quot;2027-03-08 00:06:00&quot; })
2027-03-02 06:35:36  ! plan: bad_responses (flaw redirect_loop, for 3h53m31s, mirror 1, share 0.1)
2027-03-02 12:00:00  ! plan: edit (activity 1007, confirm_end true, set { ends = &quot;start+1h&quot; })
2027-03-02 12:00:00  ! plan: edit (activity 1007, confirm_end true, set { rewards = &quot;extra:1=token*1&quot; })
2027-03-02 12:01:41  ! plan: late_timers (by 1m11s782ms, for 10m24s)
2027-03-02 12:35:26  ! plan: slow_network (bandwidth 0.06666666666666667, for 8h13m37s, jitter 275ms, latency 196ms, players 1.0)
2027-03-02 12:45:39    activity.acted activity=1002 occurrence=1803657600000000 player=449 key=29d4e7bf amount=21 score=1
2027-03-02 12:45:39    activity.paid activity=1002 occurrence=1803657600000000 player=449 reward=1 mailed=false
2027-03-02 12:45:39    reward.sent key=reward/1002/1803657600000000/449/1 player=449 items=[{item=gold count=500}] source=activity
2027-03-02 14:00:00  ! plan: repeat_requests (for 6m34s, share 0.3)
2027-03-02 14:00:00  ! plan: lose_replies (for 59s, share 0.4)
2027-03-02 15:50:23  ! plan: edit (activity 1005, confirm_end true, set { start = &quot;0 30 0/8 * * ?&quot; })
2027-03-02 17:24:08    activity.answered activity=1002 player=449 sent=2027-03-02T17:24:08 call={act={player=449 activity=1002 key=a7855870 action= amount=5}} outcome={Err={rejected={now=2027-03-02T17:24:08 why=already signed in}}}</failure></testcase>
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

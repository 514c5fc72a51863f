//! Progress, claims and mail, with the built-in handlers.

use liveops_sim::activity::{ActivityRefusal as Refusal, ActivityReply, Edit, RowSpec};
use liveops_sim::events::{PlayerId, Profile};

use super::story::{ID, Story, may};

#[test]
fn a_claim_made_just_before_a_restart_cannot_be_made_again() {
    let mut story = Story::at("2027-05-02 00:00", may("points").with("rewards", "a:5=gem*3"));
    assert_eq!(story.claim(1, "a"), Err(Refusal::NotEarned));
    story.act(1, 5).unwrap();
    story.claim(1, "a").unwrap();
    let again = story.crash_for("0s").claim(1, "a");
    assert!(matches!(again, Ok(ActivityReply::Claimed { repeated: true, .. })));
    assert_eq!(story.wait("20d").granted(), ["1:gem*3"]);
}

#[test]
fn a_sign_in_counts_once_a_local_day() {
    let mut story = Story::at("2027-05-01 23:59", may("sign_in"));
    story.act(1, 0).unwrap();
    assert!(matches!(story.act(1, 0), Err(Refusal::Rejected { .. })));
    story.wait("1m").act(1, 0).unwrap();
    assert_eq!(story.scores(), [2]);
}

#[test]
fn a_player_below_the_level_is_not_admitted() {
    let mut story = Story::at("2027-05-02 00:00", may("points").with("min_level", "51"));
    assert_eq!(story.act(1, 1), Err(Refusal::NotAdmitted));
    assert_eq!(story.act(9, 1), Err(Refusal::UnknownPlayer));
    assert!(story.set("min_level", "50").is_ok() && story.act(1, 1).is_ok());
}

#[test]
fn a_late_recharge_counts_once_for_the_week_in_which_it_was_paid() {
    let weekly = RowSpec::new(1, "0 0 0 ? * MON", "0 0 0 ? * MON").with("type", "recharge");
    let mut story = Story::at("2027-05-05 00:00", weekly);
    story.until("2027-05-10 00:05");
    for _ in 0..2 {
        story.recharge("a", 30, "2027-05-09 23:59:59").unwrap();
        story.crash_for("1s").recharge("b", 6, "2027-05-10 00:00").unwrap();
    }
    assert!(matches!(
        story.recharge("c", 1, "2027-05-11 00:00"),
        Err(Refusal::PaidInFuture { .. })
    ));
    assert_eq!(story.scores(), [30, 6]);
}

#[test]
fn an_order_paid_at_the_instant_of_a_closing_counts_once() {
    let mut story = Story::at("2027-05-02 00:00", may("recharge"));
    story.recharge("a", 30, "2027-05-02 00:00").unwrap();
    story.edit(Edit::CloseNow { activity: ID }, false).unwrap();
    let end = Some(story.time("2027-05-03 00:00"));
    story.edit(Edit::OpenNow { activity: ID, end }, false).unwrap();
    story.recharge("a", 30, "2027-05-02 00:00").unwrap();
    assert_eq!(story.scores(), [30, 0]);
}

#[test]
fn a_reward_edit_never_takes_away_what_an_offline_player_earned() {
    let mut story =
        Story::at("2027-05-02 00:00", may("points").with("rewards", "a:5=gem*3;b:50=gem*9"));
    story.act(1, 10).unwrap();
    story.set("rewards", "b:10=gem*7").unwrap();
    story.set("rewards", "b:99=gem*1").unwrap();
    assert_eq!(story.crash_for("1m").wait("20d").granted(), ["1:gem*3", "1:gem*7"]);
}

#[test]
fn a_ranking_is_settled_from_its_results_even_with_no_keep() {
    let row = may("ranking").with("rewards", "1:1=crown*1;2:2=gem*5").with("keep", "0s");
    let mut story = Story::at("2027-05-02 00:00", row);
    for (player, amount) in [(3, 9), (2, 9), (1, 1)] {
        story.wait("1s").act(player, amount).unwrap();
    }
    assert_eq!(story.crash_for("9d").granted(), ["2:gem*5", "3:crown*1"]);
}

#[test]
fn a_settled_ranking_cannot_be_reopened() {
    let mut story = Story::at("2027-05-05 00:00", may("ranking"));
    let end = Some(story.wait("2d").time("2027-05-09 00:00"));
    assert_eq!(story.edit(Edit::Reopen { activity: ID, end }, false), Err(Refusal::Settled));
}

#[test]
fn mailing_is_sliced_and_resumes_after_a_crash() {
    let mut story = Story::at("2027-05-05 00:00", may("points").with("rewards", "a:1=gem*1"));
    for player in 1..=600 {
        story.rig.set_player(PlayerId(player), Profile::default());
        story.act(player, 1).unwrap();
    }
    let commit = story.until("2027-05-12 23:59").rig.commits() + 2;
    let point = liveops_sim::server::CrashPoint::BeforeAcknowledged;
    story.rig.crash_at_commit(commit, point, "1m".parse().unwrap());
    assert_eq!(story.wait("1h").granted().len(), 600);
}

//! Expressions in words.

use liveops_sim::schedule::{Chain, Role};

#[test]
fn every_form_is_put_in_words() {
    for (text, words) in [
        ("0 0 12 1 1 ? 2027", "at 12:00 on the 1st of January, in 2027"),
        ("0 0 9,21 15W * ?", "at 09:00 and 21:00 on the weekday nearest the 15th of every month"),
        ("59 59 23 L * ?", "at 23:59:59 on the last day of every month"),
        ("0 0 0 L-3 2,8 ?", "at 00:00 3 days before the last day of February and August"),
        ("0 0 0 LW * ?", "at 00:00 on the last weekday of every month"),
        (
            "0 0 0 L-1W * ?",
            "at 00:00 on the weekday nearest 1 day before the last day of every month",
        ),
        ("0 0 20 ? * 6L", "at 20:00 on the last Friday of every month"),
        ("0 0 20 ? JUN-AUG 2#1", "at 20:00 on the first Monday of June to August"),
        ("0 0 0 ? * L", "at 00:00 every Saturday"),
        ("0 30 8 ? DEC MON-FRI", "at 08:30 every Monday to Friday in December"),
        ("0 0 0 1-3,11,22 * ?", "at 00:00 on the 1st to 3rd, 11th and 22nd of every month"),
        ("* * * * * ?", "every second, every day"),
        ("0 */15 9-17 * * ?", "every 15 minutes of hours 9 to 17, every day"),
        ("0 5 */2 * * ?", "at minute 5 of every 2nd hour, every day"),
        ("30 * * ? * SUN", "at second 30 of every minute, every Sunday"),
        ("@hourly", "at minute 0 of every hour, every day"),
        ("0 0 0 30 2 ?", "never: there is no such day as the 30th of February"),
        ("59 59 12 1 *", "at 12:59:59 on day 1, the day of the server's opening"),
        ("merge day 7 24:00", "at 24:00 on day 7, 6 days after the latest server merge"),
        ("2027/5/5 24:00", "once, at 2027-05-06 00:00:00"),
        ("start+1d90m", "1 calendar day 1 hour 30 minutes after the start"),
        ("end-3m", "3 minutes before the end"),
    ] {
        assert_eq!(Chain::standard().compile(text, Role::Hook).unwrap().describe(), words);
    }
}

//! The cups of a run, gathered from its events: for the terminal, and for brackets-viewer.js.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;
use serde_json::{Value, json};

use crate::events::championship::{Board, ContestId, Fought, SeriesView, Stage};
use crate::events::{ChampionshipEvent, Entry, Event, PlayerId};

/// For each zone, the latest season that has ended and any that is still running.
///
/// ```
/// use liveops_sim::{input::Document, report::bracket::Brackets, sim::Sim, world::Harness};
///
/// let scenario = "timezone = 'UTC'\nstart = '2027-03-01'\nduration = '9d'\n[players]\n[championship]";
/// let mut brackets = Brackets::default();
/// let prepared = Harness::standard().prepare(&Document::parse(scenario)?, 7)?;
/// Sim::new(prepared).observe(|entry| brackets.observe(entry)).run();
/// assert!(brackets.terminal().contains("Heaven, zone 0: champion"));
/// assert_eq!(brackets.viewer()["matches"].as_array().unwrap().len(), 2 * 31);
/// # Ok::<(), liveops_sim::input::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Brackets {
    boards: BTreeMap<(ContestId, Board), Bracket>,
    wins_needed: u8,
}

/// One board.
#[derive(Clone, Debug, Serialize)]
pub struct Bracket {
    #[serde(flatten)]
    pub contest: ContestId,
    pub board: Board,
    /// How many played in each round of the qualifier.
    pub survivors: Vec<u32>,
    /// Those whose pairings are known; none before the board is seated.
    pub rounds: Vec<Vec<SeriesView>>,
    pub champion: Option<PlayerId>,
    #[serde(skip)]
    games: Vec<Fought>,
}

impl Brackets {
    #[inline]
    pub fn observe(&mut self, entry: &Entry) {
        if let Event::Championship(event) = &entry.event {
            self.apply(event);
        }
    }

    /// The boards that have anyone seated, by season, zone and board.
    pub fn boards(&self) -> impl Iterator<Item = &Bracket> {
        self.boards.values().filter(|bracket| bracket.players().next().is_some())
    }

    /// Both boards of the first zone, as trees of player ids and games won. Empty without a cup.
    pub fn terminal(&self) -> String {
        let first = self.boards().map(|bracket| bracket.contest).next();
        let shown = self.boards().filter(|bracket| Some(bracket.contest) == first);
        shown.map(Bracket::tree).collect::<Vec<_>>().join("\n")
    }

    /// The argument of `bracketsViewer.render`, with a stage for each board.
    pub fn viewer(&self) -> Value {
        let (mut stages, mut matches, mut games) = (Vec::new(), Vec::new(), Vec::new());
        for (id, bracket) in self.boards().enumerate() {
            let size = 2 * bracket.rounds[0].len();
            stages.push(json!({
                "id": id, "tournament_id": 0, "number": id + 1, "name": bracket.name(),
                "type": "single_elimination", "settings": { "size": size },
            }));
            bracket.export(id, self.wins_needed, &mut matches, &mut games);
        }
        let mut players: Vec<PlayerId> = self.boards().flat_map(Bracket::players).collect();
        players.sort_unstable();
        players.dedup();
        let participant =
            |id| json!({ "id": id, "tournament_id": 0, "name": format!("player {id}") });
        let participants: Vec<Value> = players.into_iter().map(participant).collect();
        json!({ "stages": stages, "matches": matches, "matchGames": games, "participants": participants })
    }

    fn apply(&mut self, event: &ChampionshipEvent) {
        match *event {
            ChampionshipEvent::Fight(ref fight) => match fight.stage {
                Stage::Qualifier => self.board(fight.contest, fight.board).count(fight.round, 2),
                Stage::Playoff => {}
                Stage::Cup => self.board(fight.contest, fight.board).score(fight),
            },
            ChampionshipEvent::Bye { contest, board, stage: Stage::Qualifier, round, .. } => {
                self.board(contest, board).count(round, 1);
            }
            ChampionshipEvent::SeasonBegan { ref rules, .. } => self.wins_needed = rules.wins,
            ChampionshipEvent::Seated { contest, board, ref slots } => {
                self.board(contest, board).rounds = vec![pair_up(slots)];
            }
            ChampionshipEvent::RoundEnded { contest, .. } => {
                Board::BOTH.into_iter().for_each(|board| self.board(contest, board).end_round());
            }
            ChampionshipEvent::Champion { contest, board, player } => {
                self.board(contest, board).champion = Some(player);
                self.boards
                    .retain(|(it, _), _| it.zone != contest.zone || it.season >= contest.season);
            }
            _ => {}
        }
    }

    fn board(&mut self, contest: ContestId, board: Board) -> &mut Bracket {
        self.boards.entry((contest, board)).or_insert_with(|| {
            let (survivors, rounds, games) = Default::default();
            Bracket { contest, board, survivors, rounds, champion: None, games }
        })
    }
}

fn pair_up(slots: &[Option<PlayerId>]) -> Vec<SeriesView> {
    slots.as_chunks().0.iter().map(|&players| SeriesView { players, wins: [0; 2] }).collect()
}

impl Bracket {
    fn name(&self) -> String {
        format!("{}, zone {}", self.board, self.contest.zone)
    }

    fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.rounds.first().into_iter().flatten().flat_map(|series| series.players).flatten()
    }

    fn count(&mut self, round: u16, players: u32) {
        let round = usize::from(round.max(1));
        self.survivors.resize(self.survivors.len().max(round), 0);
        self.survivors[round - 1] += players;
    }

    fn score(&mut self, game: &Fought) {
        for series in self.rounds.last_mut().into_iter().flatten() {
            if let Some(side) = series.players.iter().position(|it| *it == Some(game.winner)) {
                series.wins[side] = series.wins[side].saturating_add(1);
            }
        }
        self.games.push(*game);
    }

    fn end_round(&mut self) {
        let leader = |&SeriesView { players: [top, bottom], wins }| {
            if wins[1] > wins[0] { bottom } else { top.or(bottom) }
        };
        let winners: Vec<_> = self.rounds.last().into_iter().flatten().map(leader).collect();
        if winners.len() > 1 {
            self.rounds.push(pair_up(&winners));
        }
    }

    /// A column for each round, in which a brace joins the two sides of each series.
    fn tree(&self) -> String {
        let width = self.players().map(|player| player.to_string().len()).max().unwrap_or(0);
        let mut rows = vec![String::new(); 2 * self.rounds[0].len()];
        for (depth, round) in self.rounds.iter().enumerate() {
            let mut cells = vec![String::new(); rows.len()];
            for (index, series) in
                round.iter().enumerate().filter(|(_, it)| it.players != [None; 2])
            {
                let [top, bottom] =
                    [0, 1].map(|side| ((2 * index + side) << depth) + ((1 << depth) - 1) / 2);
                let side = |side: usize| match series.players[side] {
                    None => "-  ".to_owned(),
                    Some(player) if series.wins == [0; 2] => format!("{player}  "),
                    Some(player) => format!("{player} {}", series.wins[side]),
                };
                cells[top..bottom].fill("│".into());
                (cells[top], cells[bottom]) = (side(0) + " ┐", side(1) + " ┘");
            }
            for (row, cell) in rows.iter_mut().zip(cells) {
                let _ = write!(row, "{cell:>0$} ", width + 5);
            }
        }
        let champion =
            self.champion.map(|player| format!(": champion {player}")).unwrap_or_default();
        let rows = rows.iter().map(|row| row.trim_end()).filter(|row| !row.is_empty());
        rows.fold(format!("{}{champion}\n", self.name()), |text, row| text + row + "\n")
    }

    /// The viewer wants every match, also those whose players are not known yet.
    fn export(
        &self,
        stage: usize,
        wins_needed: u8,
        matches: &mut Vec<Value>,
        games: &mut Vec<Value>,
    ) {
        const LOCKED: u8 = 0;
        const READY: u8 = 2;
        const RUNNING: u8 = 3;
        const COMPLETED: u8 = 4;
        let result = |won: bool| if won { "win" } else { "loss" };
        for depth in 0..=self.rounds[0].len().ilog2() as usize {
            let round_id = matches.len();
            for index in 0..self.rounds[0].len() >> depth {
                let (id, series) =
                    (matches.len(), self.rounds.get(depth).map(|round| round[index]));
                let SeriesView { players, wins } =
                    series.unwrap_or(SeriesView { players: [None; 2], wins: [0; 2] });
                let status = match wins.into_iter().max() {
                    _ if players.contains(&None) => LOCKED,
                    Some(0) => READY,
                    most if most < Some(wins_needed) => RUNNING,
                    _ => COMPLETED,
                };
                let [opponent1, opponent2] = [0, 1].map(|side| match (players[side], status) {
                    (None, _) if series.is_some() => Value::Null,
                    (Some(id), LOCKED) => json!({ "id": id, "result": "win" }),
                    (id, LOCKED | READY) => json!({ "id": id }),
                    (id, RUNNING) => json!({ "id": id, "score": wins[side] }),
                    (id, _) => json!({ "id": id, "score": wins[side], "result": result(wins[side] >= wins_needed) }),
                });
                matches.push(json!({
                    "id": id, "stage_id": stage, "group_id": stage, "round_id": round_id,
                    "number": index + 1, "child_count": (2 * wins_needed).saturating_sub(1),
                    "status": status, "opponent1": opponent1, "opponent2": opponent2,
                }));
                let is_its = |it: &&Fought| {
                    usize::from(it.round) == depth + 1 && players.contains(&Some(it.a))
                };
                for game in self.games.iter().filter(is_its) {
                    let [opponent1, opponent2] = players
                        .map(|id| json!({ "id": id, "result": result(id == Some(game.winner)) }));
                    games.push(json!({
                        "id": games.len(), "stage_id": stage, "parent_id": id, "number": game.game,
                        "status": COMPLETED, "opponent1": opponent1, "opponent2": opponent2,
                    }));
                }
            }
        }
    }
}

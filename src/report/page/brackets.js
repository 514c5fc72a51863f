// The championship: each board's cup, and who was left in each round of its qualifier.

/** @param {Data.Board} board */
const boardName = ({ board }) => board[0].toUpperCase() + board.slice(1);
/** @param {number} series */
const roundName = (series) => ({ 1: 'Final', 2: 'Semi-finals' })[series] ?? `Round of ${2 * series}`;

/** @param {Data.Board} board */
function bracket(board) {
  const { rounds, champion } = board;
  /** @type {(round: Data.Series[], depth: number) => HTMLElement} */
  const column = (round, depth) => {
    const through = rounds[depth + 1]?.flatMap(({ players }) => players) ?? [champion];
    /** @type {(series: Data.Series, index: number) => HTMLElement} */
    const side = ({ players, wins }, index) => {
      const player = players[index];
      if (player === null) return h('div', players[1 - index] === null ? '–' : 'bye');
      const style = !through.includes(player) ? 'div' : player === champion ? 'div.won.champion' : 'div.won';
      return h(style, h('span', `#${player}`), wins[0] + wins[1] > 0 && h('span', String(wins[index])));
    };
    return h('div.round', h('span.faint', roundName(round.length)),
      h('div', round.map((series) => h('div.series', side(series, 0), side(series, 1)))));
  };
  const title = `${boardName(board)}: ${champion === null ? 'no champion yet' : `champion #${champion}`}`;
  return h('div', h('h3', title), h('div.bracket.scroll', rounds.map(column)));
}

/** @param {Data.Board[]} boards */
function survivorsChart(boards) {
  const rounds = Math.max(...boards.map(({ survivors }) => survivors.length));
  /** @type {Show} */
  const show = (round) => (Number.isInteger(round) ? String(round) : '');
  const x = { values: Array.from({ length: rounds }, (_, round) => round + 1), show, label: 'round', pad: 0.5 };
  /** @type {Line[]} */
  const lines = boards.map((board) => [boardName(board), x.values.map((round) => board.survivors[round - 1] ?? null)]);
  return rounds > 0 && lineChart('Qualifier: players left in each round', x, linearScale(count), lines);
}

/**
 * @param {Data.FirstFew<Data.Board>} boards
 * @param {Clock} clock
 */
function championshipSection({ shown, count: all }, clock) {
  /** @param {Data.Board} board */
  const title = ({ season, zone }) => `zone ${zone}, season of ${clock.show(season * SECOND - clock.origin).slice(0, 10)}`;
  const contests = groupBy(shown, title);
  if (contests.length === 0) return null;
  const views = contests.map(([, boards]) => h('div', h('div.grid', boards.map(bracket)), survivorsChart(boards)));
  /** @param {number} chosen */
  const show = (chosen) => views.forEach((view, index) => { view.hidden = index !== chosen; });
  show(0);
  const picker = contests.length > 1 ? choice('Show', contests.map(([title]) => title), 0, show) : `Of ${contests[0][0]}.`;
  const rest = all > shown.length && ` bracket.json has all ${count(all)} boards.`;
  return section('Championship', h('p.faint', picker, ' Each box has two players and the games that they won.', rest), views);
}


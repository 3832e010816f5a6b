// One player: where they stand, how their skill has moved, and who they play best with.
import { ApiError } from "./api.js";
import { Chart } from "./chart.js";
import { card, empty, fill, html, playerLink, table, tile } from "./dom.js";
import * as format from "./format.js";
import { skillColumns } from "./leaderboard.js";

/** @import {Appearance, Player, Pool, Skill, Subgroup} from "./api.js" */
/** @import {Column, View} from "./dom.js" */

/** @param {Player} player */
function headlines(player) {
  const rank = player.rank === null ? "–" : `#${format.whole(player.rank)}`;
  const field = player.provisional ? "provisional" : `of ${format.whole(player.ranked_players)}`;
  return [
    tile("Rank", rank, field),
    tile("Rating", format.skill(player.rating), "skill less 3σ"),
    tile("Skill", format.skill(player.mu), "best estimate"),
    tile("Uncertainty", format.skill(player.sigma), "one σ"),
    tile("Ladder points", format.skill(player.points), "never fall on a win"),
    tile("Matches", format.whole(player.matches), format.moment(player.last_played)),
  ];
}

/** @param {Appearance[]} history Newest first. @returns {import("./chart.js").Plot} */
function skillPlot(history) {
  const matches = history.toReversed();
  const times = matches.map((match) => Date.parse(match.time ?? ""));
  const span = times[times.length - 1] - times[0];
  // Matches that share a moment, or that came out of order, are shown by number instead.
  const byTime = span >= 60_000 && times.every((time, i) => i === 0 || time >= times[i - 1]);
  /** @param {number} x @param {number} mu @param {number} sigma */
  const point = (x, mu, sigma) => ({ x, y: mu, low: mu - 2 * sigma, high: mu + 2 * sigma });
  const points = matches.map(({ seq, mu, sigma }, i) => point(byTime ? times[i] : seq, mu, sigma));
  if (!byTime && matches.length > 0) {
    points.unshift(point(matches[0].seq - 1, matches[0].mu_before, matches[0].sigma_before));
  }
  return {
    series: [{ name: "skill", points, dots: points.length <= 30 }],
    formatX: byTime ? format.timeLabels(span) : (seq) => `match ${format.whole(seq)}`,
    formatY: format.plain,
    formatValue: format.skill,
  };
}

/** @type {Record<string, string>} */
const outcomeStyles = { win: "good", loss: "bad", draw: "muted" };

/** @type {Column<Appearance>[]} */
const matchColumns = [
  { name: "Match", cell: ({ id, seq }) => html("span", { class: "id" }, id ?? `#${seq}`) },
  { name: "Played", style: "muted wide-only", cell: ({ time }) => format.moment(time) },
  {
    name: "Result",
    cell: ({ outcome }) => html("span", { class: `pill ${outcomeStyles[outcome]}` }, outcome),
  },
  { name: "Chance", style: "number", cell: (match) => format.percent(match.win_probability) },
  { name: "Change", style: "number", cell: (match) => format.signed(match.mu - match.mu_before) },
  { name: "Skill", style: "number wide-only", cell: ({ mu }) => format.skill(mu) },
];

/** @param {Player} player */
function modeTable(player) {
  /** @type {Column<Skill & {mode: string}>[]} */
  const columns = [
    { name: "Mode", cell: ({ mode }) => html("span", { class: "id" }, mode) },
    skillColumns.skill,
    skillColumns.matches,
  ];
  const rows = Object.entries(player.modes ?? {}).map(([mode, skill]) => ({ mode, ...skill }));
  return table(columns, rows, "No skill by mode is kept for this player.");
}

/** @param {Pool} pool @param {URLSearchParams} query @returns {View} */
export function player(pool, query) {
  const id = query.get("id") ?? "";
  const tiles = html("div", { class: "tiles" });
  const gone = "None of this player's matches is in the recent history.";
  const chart = new Chart("Skill over time", 280, gone);
  const [partners, matches, modes] = [html("div"), html("div"), html("div")];
  const heading = html("h1", { class: "id" }, id);
  const band = "The band is two σ either way";
  const parts = [
    tiles,
    card({ title: "Skill over time", note: band, width: "two-thirds" }, chart.element),
    card(
      { title: "Best partners", note: "Regulars first, by the estimate less 3σ", width: "third" },
      partners,
    ),
    card({ title: "Recent matches", width: "two-thirds" }, matches),
    card({ title: "Modes", width: "third" }, modes),
  ];
  const element = html("div", { class: "grid" }, heading);
  /** @type {Column<Subgroup>[]} */
  const partnerColumns = [
    { name: "Partner", cell: ({ partner }) => playerLink(pool, partner) },
    skillColumns.together,
    skillColumns.matches,
  ];

  async function show() {
    /** @type {Player} */
    const record = await pool.player(id);
    /** @type {[{history: Appearance[]}, {partners: Subgroup[]}]} */
    const [{ history }, pairs] = await Promise.all([
      pool.player(id, "/history", { limit: 300 }),
      pool.player(id, "/partners", { limit: 7 }),
    ]);
    if (!element.contains(tiles)) element.replaceChildren(heading, ...parts);
    fill(tiles, ...headlines(record));
    chart.show(skillPlot(history));
    fill(partners, table(partnerColumns, pairs.partners, "No regular partner is rated yet."));
    fill(matches, table(matchColumns, history.slice(0, 10), gone));
    fill(modes, modeTable(record));
  }

  async function refresh() {
    try {
      await show();
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
      const advice = empty("Ids are exact, so check the case and any spaces.");
      element.replaceChildren(heading, card({ title: "No player has this id" }, advice));
    }
  }
  return { element, title: id, refresh };
}

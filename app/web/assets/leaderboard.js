// The best players, overall or in one mode, and the best partnerships.
import { card, chooser, fill, html, playerLink, table } from "./dom.js";
import * as format from "./format.js";

/** @import {Leaderboard, Player, Pool, Skill, Status, Subgroup} from "./api.js" */
/** @import {Column, View} from "./dom.js" */

const pageSize = 25;

/**
 * Draws any one of the skills as a bar of two sigmas either way, on a scale that fits them all.
 * @param {Skill[]} skills
 */
function rangeBars(skills) {
  const low = Math.min(...skills.map(({ mu, sigma }) => mu - 2 * sigma));
  const high = Math.max(...skills.map(({ mu, sigma }) => mu + 2 * sigma));
  /** @param {number} length */
  const share = (length) => `${(100 * length) / (high - low || 1)}%`;
  return (/** @type {Skill} */ { mu, sigma }) => {
    const [band, mean] = [html("span"), html("b")];
    band.style.left = share(mu - 2 * sigma - low);
    band.style.width = share(4 * sigma);
    mean.style.left = share(mu - low);
    return html("div", { class: "range" }, band, mean);
  };
}

/** @param {Skill} skill */
const withSigma = ({ mu, sigma }) => `${format.skill(mu)} ± ${format.skill(sigma)}`;

/** @type {Record<"rating" | "skill" | "together" | "matches", Column<Skill>>} */
export const skillColumns = {
  rating: {
    name: "Rating",
    help: "The skill less three sigmas: a level that is very likely exceeded",
    style: "number",
    cell: ({ rating }) => html("strong", {}, format.skill(rating)),
  },
  skill: {
    name: "Skill ± σ",
    style: "number",
    cell: withSigma,
  },
  together: {
    name: "Together",
    help: "Under chemistry, what the group adds to its players; under other models, its own skill",
    style: "number",
    cell: withSigma,
  },
  matches: { name: "Matches", style: "number", cell: ({ matches }) => format.whole(matches) },
};

/** @param {Pool} pool @param {Leaderboard} board @param {{brief?: boolean, mode?: string}} options */
export function playerTable(pool, board, { brief = false, mode = "" }) {
  const rows = board.players.map((player) => ({ ...player, ...(mode && player.modes?.[mode]) }));
  /** @type {Column<Player>} */
  const range = { name: "Likely range", style: "wide-only", cell: rangeBars(rows) };
  /** @type {Column<Player>[]} */
  const columns = [
    { name: "#", style: "rank", cell: ({ rank }) => format.whole(rank) },
    { name: "Player", cell: ({ player }) => playerLink(pool, player) },
    skillColumns.rating,
    { ...skillColumns.skill, style: "number wide-only" },
    ...(brief ? [] : [range]),
    skillColumns.matches,
  ];
  return table(columns, rows, `Players are listed here from match ${board.min_matches} on.`);
}

/** @param {Pool} pool @param {Subgroup[]} subgroups */
function partnershipTable(pool, subgroups) {
  /** @param {Subgroup} subgroup */
  const members = ({ players }) =>
    html("div", {}, ...players.map((id) => html("div", {}, playerLink(pool, id))));
  /** @type {Column<Subgroup>[]} */
  const columns = [{ name: "Players", cell: members }, skillColumns.together, skillColumns.matches];
  return table(columns, subgroups, "No group of this size has played together enough yet.");
}

/** @param {Pool} pool @param {URLSearchParams} query @returns {View} */
export function leaderboard(pool, query) {
  const mode = query.get("mode") ?? "";
  const offset = Number(query.get("offset")) || 0;
  const size = query.get("size") ?? "2";
  /** @param {Record<string, string | number>} change */
  const go = (change) =>
    location.assign(pool.link("leaderboard", { mode, offset, size, ...change }));

  const [players, partnerships, modes] = [html("div"), html("div"), html("div")];
  const [summary, shown] = [html("span"), html("span", { class: "note" })];
  const [back, on] = [html("button", {}, "Previous"), html("button", {}, "Next")];
  back.disabled = offset === 0;
  back.addEventListener("click", () => go({ offset: Math.max(0, offset - pageSize) }));
  on.addEventListener("click", () => go({ offset: offset + pageSize }));
  const pager = html("div", { class: "controls pager" }, shown, back, on);
  /** @type {[string, string][]} */
  const sizeNames = ["Pairs", "Trios", "Fours", "Fives", "Sixes"].map((name, i) => [
    `${i + 2}`,
    name,
  ]);
  const sizes = chooser("Group size", sizeNames, size, (value) => go({ size: value }));
  const element = html(
    "div",
    { class: "grid" },
    card(
      { title: "Leaderboard", note: summary, width: "two-thirds", tools: modes },
      players,
      pager,
    ),
    card(
      { title: "Best partnerships", note: "By the estimate less 3σ", width: "third", tools: sizes },
      partnerships,
    ),
  );

  async function refresh() {
    /** @type {[Status, Leaderboard, {subgroups: Subgroup[]}]} */
    const [status, board, { subgroups }] = await Promise.all([
      pool.get("status"),
      pool.get("leaderboard", { mode, offset, limit: pageSize }),
      pool.get("subgroups", { size, limit: Math.floor(32 / Number(size)) || 1 }),
    ]);
    const ranked = `${format.whole(board.total)} players with ${board.min_matches} matches or more`;
    fill(summary, `${ranked}, as of match ${format.whole(board.seq)}`);
    fill(players, playerTable(pool, board, { mode }));
    const last = offset + board.players.length;
    fill(shown, last > offset ? `${format.whole(offset + 1)}–${format.whole(last)}` : "");
    on.disabled = offset + pageSize >= board.total;
    fill(partnerships, partnershipTable(pool, subgroups));
    // Some models keep no skill by mode, and then there is nothing to choose.
    if (mode || board.players.some((player) => player.modes)) {
      /** @type {[string, string][]} */
      const names = status.modes.toSorted().map((name) => [name, name]);
      const choose = (/** @type {string} */ value) => go({ mode: value, offset: 0 });
      fill(modes, chooser("Mode", [["", "All modes"], ...names], mode, choose));
    }
  }
  return { element, title: "Leaderboard", refresh };
}

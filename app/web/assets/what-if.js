// A match that has not been played: who would win it, and the fairest teams of the same players.
import { ApiError } from "./api.js";
import { card, chooser, empty, fill, html, key, playerLink, seriesClass, table } from "./dom.js";
import * as format from "./format.js";
import { skillColumns } from "./leaderboard.js";

/** @import {Forecast, Leaderboard, Player, Pool, Status} from "./api.js" */
/** @import {Column, View} from "./dom.js" */

const teamsMax = 8;

/** @param {number} team */
const teamName = (team) => `Team ${team + 1}`;

/** @param {Forecast} forecast */
function odds({ teams, draw_probability, quality }) {
  /** @param {number} chance @param {string} style */
  function slice(chance, style) {
    const part = html("div", { class: style });
    part.style.flexGrow = String(100 * chance);
    return part;
  }
  const slices = teams.map((team, i) => slice(team.win_probability, seriesClass(i)));
  const chances = teams.map(({ win_probability, chemistry }, i) =>
    html(
      "div",
      { class: seriesClass(i) },
      key(teamName(i), i),
      html("span", { class: "chance" }, format.percent(win_probability)),
      html("span", { class: "note" }, `chemistry ${format.signed(chemistry)}`),
    ),
  );
  let summary = `Match quality ${format.percent(quality)}`;
  if (teams.length === 2) {
    slices.splice(1, 0, slice(draw_probability, ""));
    summary += `, chance of a draw ${format.percent(draw_probability)}`;
  }
  return [
    html("div", { class: "teams" }, ...chances),
    html("div", { class: "odds" }, ...slices),
    html("p", { class: "note" }, summary),
  ];
}

/** @param {Pool} pool @param {string[][]} teams @param {Player[]} records */
function lineupTable(pool, teams, records) {
  const teamOf = teams.flatMap((players, team) => players.map(() => team));
  /** @param {Player} record */
  const name = ({ player, matches }) =>
    matches > 0 ? playerLink(pool, player) : html("span", { class: "id" }, `${player} (new)`);
  /** @type {Column<Player & {team: number}>[]} */
  const columns = [
    { name: "Team", style: "label", cell: ({ team }) => key(teamName(team), team) },
    { name: "Player", cell: name },
    skillColumns.skill,
    { ...skillColumns.matches, style: "number wide-only" },
  ];
  const rows = records.map((record, i) => ({ ...record, team: teamOf[i] }));
  return table(columns, rows, "");
}

/** @param {Pool} pool @returns {View} */
export function whatIf(pool) {
  const [fields, result, lineup] = [html("div", { class: "teams" }), html("div"), html("div")];
  const modes = html("div");
  const balance = html("button", { class: "primary" }, "Balance teams");
  const [add, remove] = [html("button", {}, "Add a team"), html("button", {}, "Remove one")];
  const controls = html("div", { class: "controls" }, balance, add, remove);
  const advice = "One player id on each line. An unknown id is a newcomer.";
  const element = html(
    "div",
    { class: "grid" },
    card({ title: "Teams", note: advice, width: "half", tools: modes }, fields, controls),
    card({ title: "Forecast", note: "If they played next", width: "half" }, result),
    lineup,
  );
  let mode = "";
  let asked = 0; // So that a slow answer never replaces a newer one.

  const readTeams = () =>
    [...fields.querySelectorAll("textarea")].map((box) => box.value.split("\n").filter(Boolean));

  /** @param {string[][]} teams */
  function writeTeams(teams) {
    const labels = teams.map((players, team) => {
      const box = html("textarea", { rows: 6, wrap: "off", spellcheck: "false" });
      box.value = players.join("\n");
      return html("label", {}, key(teamName(team), team), box);
    });
    fields.replaceChildren(...labels);
    add.disabled = teams.length >= teamsMax;
    remove.disabled = teams.length <= 2;
    return predict();
  }

  /** @param {unknown} error */
  function explain(error) {
    if (!(error instanceof ApiError)) throw error;
    fill(result, html("p", { class: "banner" }, error.message));
    fill(lineup);
  }

  async function predict() {
    const [teams, turn] = [readTeams(), ++asked];
    if (teams.some((players) => players.length === 0)) {
      fill(result, empty("Give each team at least one player."));
      fill(lineup);
      return;
    }
    try {
      const [forecast, { players }] = await Promise.all([
        pool.post("predict", { mode: mode || null, teams: teams.map((ids) => ({ players: ids })) }),
        pool.post("lookup", { players: teams.flat() }),
      ]);
      if (turn !== asked) return;
      fill(result, ...odds(forecast));
      fill(lineup, card({ title: "Line-up" }, lineupTable(pool, teams, players)));
    } catch (error) {
      if (turn === asked) explain(error);
    }
  }

  async function balanceTeams() {
    const teams = readTeams();
    const query = { players: teams.flat(), teams: teams.length, mode: mode || null, limit: 1 };
    /** @type {{splits: Forecast[]}} */
    const { splits } = await pool.post("balance", query);
    await writeTeams(splits[0].teams.map((team) => team.players));
  }

  // Opens on the best players against the next best, so that there is something to see.
  async function start() {
    /** @type {[Status, Leaderboard]} */
    const [status, board] = await Promise.all([
      pool.get("status"),
      pool.get("leaderboard", { limit: 8 }),
    ]);
    if (status.modes.length > 0) {
      /** @type {[string, string][]} */
      const names = status.modes.toSorted().map((name) => [name, name]);
      const select = chooser("Mode", [["", "Any mode"], ...names], mode, (value) => {
        mode = value;
        predict();
      });
      fill(modes, select);
    }
    const ids = board.players.map((record) => record.player);
    const size = Math.floor(ids.length / 2);
    await writeTeams([ids.slice(0, size), ids.slice(size, 2 * size)]);
  }

  fields.addEventListener("input", predict);
  balance.addEventListener("click", () => balanceTeams().catch(explain));
  add.addEventListener("click", () => writeTeams([...readTeams(), []]));
  remove.addEventListener("click", () => writeTeams(readTeams().slice(0, -1)));
  return {
    element,
    title: "What if",
    refresh: () => (fields.hasChildNodes() ? predict() : start()),
  };
}

// Shows the view that the address names, and keeps it fresh while the page can be seen.
import { ApiError, Pool, request } from "./api.js";
import { fill, html } from "./dom.js";
import { leaderboard } from "./leaderboard.js";
import { overview } from "./overview.js";
import { player } from "./player.js";
import { whatIf } from "./what-if.js";

/** @import {PoolState} from "./api.js" */
/** @import {View} from "./dom.js" */

const refreshMs = 2000;
const tabs = { overview: "Overview", leaderboard: "Leaderboard", "what-if": "What if" };
/** @type {Map<string, (pool: Pool, query: URLSearchParams) => View>} */
const views = new Map(Object.entries({ overview, leaderboard, player, "what-if": whatIf }));
/** @type {Record<string, string>} */
const stateStyles = {
  rating: "good",
  standby: "good",
  stalled: "bad",
  stopped: "bad",
  offline: "bad",
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const poolChooser = /** @type {HTMLSelectElement} */ (byId("pool"));

/** @type {{hash: string, pool: Pool, view: View} | undefined} */
let current;
let timer = 0;
let turn = 0;

/** @param {PoolState[]} pools */
function open(pools) {
  const [, name = "", search = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  const query = new URLSearchParams(search);
  const pool = new Pool((pools.find((one) => one.pool === query.get("pool")) ?? pools[0]).pool);
  const shown = views.has(name) ? name : "overview";
  const view = (views.get(shown) ?? overview)(pool, query);

  const links = Object.entries(tabs).map(([tab, text]) =>
    html("a", { href: pool.link(tab), ...(tab === shown && { "aria-current": "page" }) }, text),
  );
  fill(byId("tabs"), ...links);
  fill(poolChooser, ...pools.map((one) => html("option", { value: one.pool }, one.pool)));
  poolChooser.value = pool.name;
  poolChooser.hidden = pools.length === 1;
  byId("view").replaceChildren(view.element);
  document.title = `${view.title} · ${pool.name} · teamskill`;
  return { hash: location.hash, pool, view };
}

/** @param {string} state */
function showState(state) {
  byId("state").className = `pill ${stateStyles[state] ?? "warn"}`;
  fill(byId("state"), state);
}

/** @param {string | null} message */
function showTrouble(message) {
  byId("trouble").hidden = !message;
  fill(byId("trouble"), message ?? "");
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++turn;
  try {
    /** @type {{version: string, pools: PoolState[]}} */
    const { version, pools } = await request("v1/pools");
    if (current?.hash !== location.hash) current = open(pools);
    const state = pools.find((one) => one.pool === current?.pool.name);
    fill(byId("version"), `teamskill ${version}`);
    showState(state?.state ?? "offline");
    await current.view.refresh();
    if (mine === turn) showTrouble(state?.trouble ?? null);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 0) showState("offline");
    if (mine === turn) showTrouble(error.message);
  } finally {
    if (mine === turn && !document.hidden) timer = setTimeout(refresh, refreshMs);
  }
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

byId("theme").addEventListener("click", switchTheme);
byId("find").addEventListener("submit", (event) => {
  event.preventDefault();
  const id = /** @type {HTMLInputElement} */ (byId("find-id")).value;
  if (current) location.assign(current.pool.link("player", { id }));
});
poolChooser.addEventListener("change", () => {
  location.assign(new Pool(poolChooser.value).link("overview"));
});
addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", refresh);
refresh();

const chosenTheme = localStorage.getItem("theme");
if (chosenTheme) document.documentElement.dataset.theme = chosenTheme;

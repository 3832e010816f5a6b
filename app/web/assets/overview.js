// How the pool is doing: its traffic, how well its models predict, and what it has refused.
import { Chart } from "./chart.js";
import { card, fill, html, key, table, tile } from "./dom.js";
import * as format from "./format.js";
import { playerTable } from "./leaderboard.js";

/** @import {Metrics, Pool, Rejection, Sample, Score, Scorecard, Status} from "./api.js" */

/** @param {Status} status @param {Metrics} metrics */
function headlines(status, metrics) {
  const lately = metrics.activity.slice(-5);
  const rate = lately.reduce((sum, sample) => sum + sample.rated_per_second / lately.length, 0);
  const timed = metrics.activity.findLast((sample) => sample.latency_p99_seconds !== null);
  const median = format.duration(timed?.latency_p50_seconds);
  const refused = `${format.count(status.rejected)} rejected`;
  return [
    tile("Matches rated", format.count(status.rated), refused),
    tile("Players", format.count(status.players), `${format.count(status.subgroups)} subgroups`),
    tile("Throughput", format.compact(rate), "matches a second"),
    tile("Lag", format.count(status.lag_events), "events waiting"),
    tile("Latency, p99", format.duration(timed?.latency_p99_seconds), `median ${median}`),
    tile("Accuracy", format.percent(metrics.models[0]?.accuracy), status.model),
  ];
}

/** @param {Scorecard[]} models */
function modelTable(models) {
  /**
   * @param {string} name @param {Score} score @param {(value: number | null) => string} show
   * @param {string} help @param {string} [style]
   */
  function column(name, score, show, help, style = "") {
    const values = models.flatMap((model) => model[score] ?? []);
    const best = score === "accuracy" ? Math.max(...values) : Math.min(...values);
    // Each model has its own close games, so those scores have no winner.
    const compared = models.length > 1 && score !== "close_accuracy";
    /** @param {Scorecard} model */
    const cell = (model) =>
      compared && model[score] === best
        ? html("strong", { class: "good" }, show(model[score]))
        : show(model[score]);
    return { name, cell, help, style: `number ${style}` };
  }
  const { percent, precise } = format;
  /** @param {Scorecard} model */
  const name = (model) => key(model.model, models.indexOf(model));
  return table(
    [
      { name: "Model", cell: name, style: "label" },
      column("Accuracy", "accuracy", percent, "How often the favourite won"),
      column("Log loss", "log_loss", precise, "Lower is better; a coin scores 0.6931"),
      column("Brier", "brier", precise, "Lower is better; a coin scores 0.25", "wide-only"),
      column("Calibration error", "calibration_error", percent, "Forecast against outcome"),
      column(
        "Close games",
        "close_accuracy",
        percent,
        "Accuracy in the fifth that this model thought closest",
        "wide-only",
      ),
      column("Pair error", "pair_error", percent, "Pairs of teams put in wrong order", "wide-only"),
    ],
    models,
    "No model is running.",
  );
}

/** @param {Record<string, number>} counts @param {Rejection[]} rejections */
function rejectionList(counts, rejections) {
  const pills = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([reason, count]) =>
      html("span", { class: "pill bad" }, `${reason} ${format.count(count)}`),
    );
  /** @type {import("./dom.js").Column<Rejection>[]} */
  const columns = [
    { name: "Match", cell: ({ id }) => html("span", { class: "id" }, id ?? "–") },
    { name: "Reason", cell: ({ reason }) => reason, style: "wide-only" },
    { name: "Cause", cell: ({ message }) => html("span", { class: "id muted" }, message) },
  ];
  return [
    html("div", { class: "controls" }, ...pills),
    table(columns, rejections, "No recent event has been rejected."),
  ];
}

function trafficCharts() {
  const idle = "No matches in the last five minutes.";
  const throughput = new Chart("Matches a second", 150, idle);
  const latency = new Chart("Latency", 150, idle);
  const lag = new Chart("Lag", 150, idle);
  const keys = html("div", { class: "controls note" }, key("p99", 0), key("median", 1));
  const results = html("div", { class: "controls note" }, key("rated", 0), key("rejected", 3));
  const cards = [
    card(
      { title: "Throughput", note: "Events a second", width: "third", tools: results },
      throughput.element,
    ),
    card(
      { title: "Latency", note: "From arrival to commit", width: "third", tools: keys },
      latency.element,
    ),
    card({ title: "Lag", note: "Events not yet committed", width: "third" }, lag.element),
  ];

  /** @param {Sample[]} samples */
  function show(samples) {
    /** @param {string} name @param {Exclude<keyof Sample, "time">} field @param {number} colour */
    const line = (name, field, colour, filled = false) => ({
      name,
      colour,
      points: samples.map((sample) => ({
        x: Date.parse(sample.time),
        y: sample[field],
        ...(filled ? { low: 0, high: sample[field] ?? 0 } : {}),
      })),
    });
    const counts = { formatX: format.clock, formatY: format.compact, topAtLeast: 4 };
    const rates = [
      line("rated", "rated_per_second", 0, true),
      line("rejected", "rejected_per_second", 3),
    ];
    throughput.show({ ...counts, series: rates });
    lag.show({ ...counts, series: [line("waiting", "lag_events", 2, true)] });
    latency.show({
      series: [line("p99", "latency_p99_seconds", 0), line("median", "latency_p50_seconds", 1)],
      formatX: format.clock,
      formatY: format.duration,
      topAtLeast: 0.004,
    });
  }
  return { cards, show };
}

/** @param {Scorecard[]} models @returns {import("./chart.js").Plot} */
function calibrationPlot(models) {
  return {
    series: models.map(({ model, reliability }) => ({
      name: model,
      dots: true,
      points: reliability.map((bin) => ({ x: bin.predicted, y: bin.observed })),
    })),
    formatX: format.roundPercent,
    formatY: format.roundPercent,
    diagonal: true,
  };
}

/** @param {Pool} pool @returns {import("./dom.js").View} */
export function overview(pool) {
  const tiles = html("div", { class: "tiles" });
  const traffic = trafficCharts();
  const calibration = new Chart("Calibration", 190, "No two-team match has been decided yet.");
  const [models, scored, leaders, rejected] = [html("div"), html("span"), html("div"), html("div")];
  const more = html("a", { href: pool.link("leaderboard") }, "See all");
  const calibrated = "How often favourites won, by the chance they were given";
  const element = html(
    "div",
    { class: "grid" },
    tiles,
    ...traffic.cards,
    card({ title: "Models", note: scored, width: "two-thirds" }, models),
    card({ title: "Calibration", note: calibrated, width: "third" }, calibration.element),
    card({ title: "Top players", note: "By rating", width: "half", tools: more }, leaders),
    card(
      { title: "Rejections", note: "The latest events that could not be rated", width: "half" },
      rejected,
    ),
  );

  async function refreshTraffic() {
    /** @type {[Status, Metrics, {rejections: Rejection[]}]} */
    const [status, metrics, { rejections }] = await Promise.all([
      pool.get("status"),
      pool.get("metrics"),
      pool.get("rejections", { limit: 5 }),
    ]);
    fill(tiles, ...headlines(status, metrics));
    traffic.show(metrics.activity);
    const matches = format.whole(metrics.models[0]?.matches);
    fill(scored, `Each forecast the last ${matches} decided matches before it learned from them`);
    const hint = "Add --compare MODEL to serve to score another model on the same stream.";
    const alone = metrics.models.length === 1 ? html("p", { class: "empty" }, hint) : "";
    fill(models, modelTable(metrics.models), alone);
    calibration.show(calibrationPlot(metrics.models));
    fill(rejected, ...rejectionList(metrics.rejections, rejections));
  }
  async function refreshLeaders() {
    fill(leaders, playerTable(pool, await pool.get("leaderboard", { limit: 6 }), { brief: true }));
  }
  async function refresh() {
    await Promise.all([refreshTraffic(), refreshLeaders()]);
  }
  return { element, title: "Overview", refresh };
}

// The service's API, as far as the page uses it. Paths are relative, so a proxy may add a prefix.

/**
 * @typedef {{mu: number, sigma: number, rating: number, matches: number}} Skill
 * @typedef {Skill & {player: string, last_played: string | null, points: number,
 *   rank: number | null, ranked_players?: number, provisional?: boolean,
 *   modes?: Record<string, Skill>}} Player
 * @typedef {Skill & {players: string[], partner: string}} Subgroup
 * @typedef {{seq: number, total: number, min_matches: number, players: Player[]}} Leaderboard
 * @typedef {{pool: string, state: string, embedded: boolean, trouble: string | null}} PoolState
 * @typedef {PoolState & {model: string, rated: number, duplicates: number, rejected: number,
 *   players: number, subgroups: number, lag_events: number, modes: string[]}} Status
 * @typedef {{time: string, rated_per_second: number, rejected_per_second: number,
 *   lag_events: number, latency_p50_seconds: number | null,
 *   latency_p99_seconds: number | null}} Sample
 * @typedef {"accuracy" | "log_loss" | "brier" | "calibration_error" | "close_accuracy"
 *   | "pair_error"} Score
 * @typedef {Record<Score, number | null> & {model: string, matches: number,
 *   reliability: {predicted: number, observed: number}[]}} Scorecard
 * @typedef {{models: Scorecard[], rejections: Record<string, number>, activity: Sample[]}} Metrics
 * @typedef {{id: string | null, reason: string, message: string}} Rejection
 * @typedef {{seq: number, id: string | null, time: string | null, outcome: string,
 *   win_probability: number, mu_before: number, sigma_before: number, mu: number,
 *   sigma: number}} Appearance
 * @typedef {{quality: number, draw_probability: number,
 *   teams: {win_probability: number, chemistry: number, players: string[]}[]}} Forecast
 */

export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 */
export async function request(path, body) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const options = { signal: AbortSignal.timeout(15_000), ...(body ? post : {}) };
  const response = await fetch(path, options).catch(() => {
    throw new ApiError(0, "The service is not answering. The figures below are the last it gave.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new ApiError(response.status, answer.message ?? response.statusText);
  return answer;
}

export class Pool {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  /** @param {string} path @param {Record<string, string | number>} [query] */
  get(path, query = {}) {
    return request(`v1/pools/${encodeURIComponent(this.name)}/${path}?${queryText(query)}`);
  }

  /** @param {string} path @param {object} body */
  post(path, body) {
    return request(`v1/pools/${encodeURIComponent(this.name)}/${path}`, body);
  }

  /**
   * The id goes in the query, because a browser would tidy an id such as ".." out of a path.
   * @param {string} id @param {string} [part] @param {Record<string, string | number>} [query]
   */
  player(id, part = "", query = {}) {
    return this.get(`players/-${part}`, { id, ...query });
  }

  /**
   * The address of one of the page's own views.
   * @param {string} view @param {Record<string, string | number>} [query]
   */
  link(view, query = {}) {
    return `#/${view}?${queryText({ pool: this.name, ...query })}`;
  }
}

/** @param {Record<string, string | number>} query */
function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value !== "");
  return new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
}

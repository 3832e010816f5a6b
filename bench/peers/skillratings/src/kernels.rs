//! Times the update alone, on ratings that are already in cache.

use std::{hint::black_box, time::Duration, time::Instant};

use skillratings::{
    MultiTeamOutcome, Outcomes,
    trueskill::{TrueSkillConfig, TrueSkillRating, trueskill_multi_team, trueskill_two_teams},
};

const MATCHES: usize = 256;

pub fn matches_per_second(team_count: usize, team_size: usize) -> f64 {
    let mut random = fastrand::Rng::with_seed(1);
    let ratings: Vec<TrueSkillRating> = (0..MATCHES * team_count * team_size)
        .map(|_| (20.0 + 10.0 * random.f64(), 1.0 + 7.0 * random.f64()).into())
        .collect();
    let matches: Vec<Vec<_>> = ratings
        .chunks(team_count * team_size)
        .map(|seats| seats.chunks(team_size).zip((1..).map(MultiTeamOutcome::new)).collect())
        .collect();
    // A constant, so that the compiler may fold the draw margin as it could for a real user.
    let config = TrueSkillConfig::new();

    let start = Instant::now();
    let mut rated = 0;
    while start.elapsed() < Duration::from_secs(1) {
        for teams in black_box(&matches) {
            if let [(winners, _), (losers, _)] = teams[..] {
                black_box(trueskill_two_teams(winners, losers, &Outcomes::WIN, &config));
            } else {
                black_box(trueskill_multi_team(teams, &config, None).unwrap());
            }
        }
        rated += MATCHES;
    }
    rated as f64 / start.elapsed().as_secs_f64()
}

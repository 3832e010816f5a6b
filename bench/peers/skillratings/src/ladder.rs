//! Look up, update, store: for players, and optionally for every subgroup of each team.

use std::{hash::BuildHasher, hash::Hash, io};

use compact_str::CompactString;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use serde_json::json;
use skillratings::{
    Outcomes,
    trueskill::{TrueSkillConfig, TrueSkillRating, trueskill_two_teams},
};
use smallvec::SmallVec;

use crate::events::Event;

/// Lets a subgroup's key be 16 bytes, which is all that the benchmark's teams need.
const TEAM_SIZE_MAX: usize = 4;
const NOBODY: u32 = u32::MAX;

type Few<T> = SmallVec<T, 8>;

struct Player {
    name: CompactString, // Inline up to 24 bytes, so a look-up touches one row.
    rating: TrueSkillRating,
    number: u32,
}

struct Subgroup {
    members: [u32; TEAM_SIZE_MAX], // Ascending player numbers, padded with NOBODY.
    rating: TrueSkillRating,
}

/// One team's players, or its subgroups of one size. Rows are kept by bucket, so that storing the
/// new ratings needs no second look-up.
#[derive(Default)]
struct Side {
    buckets: Few<usize>,
    ratings: Few<TrueSkillRating>,
}

pub struct Ladder {
    players: HashTable<Player>,
    subgroups: Option<HashTable<Subgroup>>,
    /// By size less one. A subgroup has the noise and drift of its members together.
    configs: [TrueSkillConfig; TEAM_SIZE_MAX],
}

fn hash(key: impl Hash) -> u64 {
    FixedState::default().hash_one(key)
}

impl Ladder {
    pub fn new(with_subgroups: bool) -> Self {
        let config = |index: usize| {
            let scale = (index as f64 + 1.0).sqrt();
            TrueSkillConfig {
                draw_probability: 0.1,
                beta: scale * 25.0 / 6.0,
                dynamics_factor: scale * 25.0 / 300.0,
            }
        };
        Self {
            players: HashTable::new(),
            subgroups: with_subgroups.then(HashTable::new),
            configs: std::array::from_fn(config),
        }
    }

    pub fn rate(&mut self, event: &Event) {
        let [first, second] = &event.teams;
        let outcome = match first.rank.cmp(&second.rank) {
            std::cmp::Ordering::Less => Outcomes::WIN,
            std::cmp::Ordering::Equal => Outcomes::DRAW,
            std::cmp::Ordering::Greater => Outcomes::LOSS,
        };
        // With room reserved, no bucket moves while the match holds it.
        self.players.reserve(first.players.len() + second.players.len(), |p| hash(p.name.as_str()));
        let teams = [self.find_players(&first.players), self.find_players(&second.players)];
        if self.subgroups.is_some() {
            self.rate_subgroups(&teams, outcome);
        }
        let after =
            trueskill_two_teams(&teams[0].ratings, &teams[1].ratings, &outcome, &self.configs[0]);
        for (team, ratings) in teams.iter().zip([after.0, after.1]) {
            for (&bucket, rating) in team.buckets.iter().zip(ratings) {
                self.players.get_bucket_mut(bucket).unwrap().rating = rating;
            }
        }
    }

    fn find_players(&mut self, names: &[&str]) -> Side {
        let mut side = Side::default();
        for &name in names {
            let number = self.players.len() as u32;
            let row = self
                .players
                .entry(hash(name), |p| p.name == name, |p| hash(p.name.as_str()))
                .or_insert_with(|| Player {
                    name: name.into(),
                    rating: Default::default(),
                    number,
                });
            side.buckets.push(row.bucket_index());
            side.ratings.push(row.get().rating);
        }
        side
    }

    /// Plays the match once more for each subgroup size.
    fn rate_subgroups(&mut self, teams: &[Side; 2], outcome: Outcomes) {
        let team_size = teams[0].buckets.len();
        assert!(team_size <= TEAM_SIZE_MAX && teams[1].buckets.len() == team_size);
        let subgroups = self.subgroups.as_mut().unwrap();
        subgroups.reserve(2 << team_size, |s| hash(s.members));

        let members = [0, 1].map(|team| {
            let rows = teams[team].buckets.iter().map(|&b| self.players.get_bucket(b).unwrap());
            let mut members: Few<_> = rows.map(|p| (p.number, p.rating)).collect();
            members.sort_unstable_by_key(|member| member.0);
            members
        });

        for size in 2..=team_size {
            let sides = [0, 1].map(|team| find_subgroups(subgroups, &members[team], size));
            let config = &self.configs[size - 1];
            let after = trueskill_two_teams(&sides[0].ratings, &sides[1].ratings, &outcome, config);
            for (side, ratings) in sides.iter().zip([after.0, after.1]) {
                for (&bucket, rating) in side.buckets.iter().zip(ratings) {
                    subgroups.get_bucket_mut(bucket).unwrap().rating = rating;
                }
            }
        }
    }

    pub fn write_leaders(&self, out: &mut impl io::Write) -> io::Result<()> {
        let score = |p: &Player| p.rating.rating - 3.0 * p.rating.uncertainty;
        let mut rows: Vec<_> = self.players.iter().map(|p| (score(p), p)).collect();
        let best_first = |a: &(f64, _), b: &(f64, _)| b.0.total_cmp(&a.0);
        if rows.len() > 20 {
            rows.select_nth_unstable_by(20, best_first);
            rows.truncate(20);
        }
        rows.sort_by(best_first);
        rows.iter().try_for_each(|(score, player)| writeln!(out, "{} {score:.2}", player.name))
    }

    pub fn write_all(&self, out: &mut impl io::Write) -> io::Result<()> {
        let mut names = vec![""; self.players.len()];
        for Player { name, rating, number } in &self.players {
            names[*number as usize] = name;
            let (mu, sigma) = (rating.rating, rating.uncertainty);
            writeln!(out, "{}", json!({"player": name.as_str(), "mu": mu, "sigma": sigma}))?;
        }
        for Subgroup { members, rating } in self.subgroups.iter().flatten() {
            let players: Vec<_> = members.iter().filter_map(|&n| names.get(n as usize)).collect();
            let (mu, sigma) = (rating.rating, rating.uncertainty);
            writeln!(out, "{}", json!({"players": players, "mu": mu, "sigma": sigma}))?;
        }
        Ok(())
    }
}

/// A team's subgroups of one size. A new one starts at the sum of its members.
fn find_subgroups(
    table: &mut HashTable<Subgroup>,
    team: &[(u32, TrueSkillRating)],
    size: usize,
) -> Side {
    let mut side = Side::default();
    for mask in (0u32..1 << team.len()).filter(|mask| mask.count_ones() as usize == size) {
        let (mut members, mut mean, mut variance) = ([NOBODY; TEAM_SIZE_MAX], 0.0, 0.0);
        let chosen = team.iter().enumerate().filter(|(seat, _)| mask >> seat & 1 == 1);
        for (slot, (_, (number, rating))) in members.iter_mut().zip(chosen) {
            *slot = *number;
            mean += rating.rating;
            variance += rating.uncertainty.powi(2);
        }
        let row = table
            .entry(hash(members), |s| s.members == members, |s| hash(s.members))
            .or_insert_with(|| Subgroup { members, rating: (mean, f64::sqrt(variance)).into() });
        side.buckets.push(row.bucket_index());
        side.ratings.push(row.get().rating);
    }
    side
}

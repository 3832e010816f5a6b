//! Rates a history with the skillratings crate, as fast as we know how to make it go.

mod events;
mod kernels;
mod ladder;

use std::{env, error::Error, fs::File, io, process::ExitCode};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "\
Usage: skillratings-peer rate FILE [--subgroups] [--all]
       skillratings-peer kernel TEAMS TEAM_SIZE";

fn rate(path: &str, flags: &[&str]) -> Result<(), Box<dyn Error>> {
    let mut ladder = ladder::Ladder::new(flags.contains(&"--subgroups"));
    events::for_each(File::open(path)?, |event| ladder.rate(event))?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    if flags.contains(&"--all") {
        ladder.write_all(&mut out)?;
    } else {
        ladder.write_leaders(&mut out)?;
    }
    Ok(())
}

fn run(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    match arguments {
        ["rate", path, flags @ ..] => rate(path, flags),
        ["kernel", teams, size] => {
            println!("{}", kernels::matches_per_second(teams.parse()?, size.parse()?));
            Ok(())
        }
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

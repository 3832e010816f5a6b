//! Reads the two-team events that `teamskill generate` writes, with no allocation for each.

use std::{error::Error, io::Read};

use serde::Deserialize;
use smallvec::SmallVec;

#[derive(Deserialize)]
pub struct Team<'a> {
    #[serde(borrow)]
    pub players: SmallVec<&'a str, 8>,
    pub rank: u32,
}

#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(borrow)]
    pub teams: [Team<'a>; 2],
}

pub fn for_each(mut input: impl Read, mut rate: impl FnMut(&Event)) -> Result<(), Box<dyn Error>> {
    let mut buffer = vec![0; 256 << 10];
    let mut held = 0;
    loop {
        let read = input.read(&mut buffer[held..])?;
        held += read;
        let whole_lines = match memchr::memrchr(b'\n', &buffer[..held]) {
            _ if read == 0 => held,
            Some(last) => last + 1,
            None => continue,
        };
        // Checking UTF-8 once for the block spares serde_json a check for each string.
        for line in str::from_utf8(&buffer[..whole_lines])?.lines() {
            rate(&serde_json::from_str(line)?);
        }
        if read == 0 {
            return Ok(());
        }
        buffer.copy_within(whole_lines..held, 0);
        held -= whole_lines;
    }
}

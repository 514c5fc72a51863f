//! `liveops next --batch`: a line of JSON out for each line in.

use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, Serialize};

use super::{Args, Query};
use crate::cli::output::{self, Failure};
use crate::schedule::Anchor;
use crate::time::{Time, Zone};

const LINE_BYTES_MAX: u64 = 1 << 20;

/// What a line leaves out comes from the command line.
#[derive(Deserialize)]
struct Request {
    expr: String,
    tz: Option<String>,
    after: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Fires {
        next: Vec<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        waiting: Option<Anchor>,
    },
    Refusal {
        error: String,
    },
}

pub(super) fn run(args: &Args, defaults: &Query) -> Result<(), Failure> {
    let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut unreadable = None;
    output::stream(|stdout| {
        while let Some(line) =
            read_line(&mut input).map_err(|error| unreadable = Some(error)).ok().flatten()
        {
            let reply =
                answer(&line, args, defaults).unwrap_or_else(|error| Reply::Refusal { error });
            if !line.trim_ascii().is_empty() {
                serde_json::to_writer(&mut *stdout, &reply)?;
                writeln!(stdout)?;
            }
            // Whoever sent no more may be waiting for this answer.
            if !input.buffer().contains(&b'\n') {
                stdout.flush()?;
            }
        }
        Ok(())
    })?;
    unreadable.map_or(Ok(()), |error| Err(Failure::new(format!("standard input: {error}"))))
}

/// A line, cut off just past the limit.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(LINE_BYTES_MAX + 1).read_until(b'\n', &mut line)?;
    if line.len() as u64 > LINE_BYTES_MAX && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

fn answer(line: &[u8], args: &Args, defaults: &Query) -> Result<Reply, String> {
    if line.len() as u64 > LINE_BYTES_MAX {
        return Err(format!("the line is over the limit of {LINE_BYTES_MAX} bytes"));
    }
    let (line, _) = encoding_rs::UTF_8.decode_with_bom_removal(line);
    let request: Request = serde_json::from_str(&line).map_err(|error| error.to_string())?;
    let mut query = defaults.clone();
    if let Some(name) = request.tz {
        // Times on the command line are read in each line's own zone.
        let zone = Zone::named(&name).map_err(|error| error.to_string())?;
        query =
            args.query(query.chain, zone, defaults.now).map_err(|problem| problem.to_string())?;
    }
    if let Some(after) = request.after {
        query.after = query.dates.zone.parse(&after).map_err(|error| error.to_string())?;
    }
    let schedule = query.compile(&request.expr).map_err(|error| error.to_string())?;
    Ok(Reply::Fires { next: query.fires(&schedule), waiting: query.waiting(&schedule) })
}

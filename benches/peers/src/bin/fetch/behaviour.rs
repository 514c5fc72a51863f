//! Resume and revalidation against a server that we did not write.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::Result;
use crate::files::Set;
use crate::nginx::Nginx;
use crate::racers::{liveops, run};

const SIZE: usize = 5 << 20;

/// With no checksum in the manifest, both rest on nginx's validator alone.
pub fn resumes_and_revalidates(nginx: &Nginx, to: &Path) -> Result {
    let set = Set::write(nginx, "slow", &[SIZE])?;
    let list = to.with_extension("list");
    fs::write(&list, &set.0[0].url)?;

    let mut killed = liveops(&list, to)?.stdout(Stdio::null()).spawn()?;
    std::thread::sleep(Duration::from_millis(700));
    killed.kill().and_then(|()| killed.wait())?;
    expect("a killed run leaves nothing under the file's name", !to.join(&set.0[0].name).exists())?;
    nginx.slow_response(0)?;

    run(&mut liveops(&list, to)?)?;
    let (status, bytes) = nginx.slow_response(1)?;
    expect("the next run resumes", status == 206 && bytes < SIZE)?;
    set.check(to)?;

    run(&mut liveops(&list, to)?)?;
    expect("an unchanged file is only revalidated", nginx.slow_response(2)? == (304, 0))?;

    let replaced = Set::write(nginx, "slow", &[1000])?;
    run(&mut liveops(&list, to)?)?;
    expect("a replaced file is fetched again", nginx.slow_response(3)? == (200, 1000))?;
    replaced.check(to)
}

fn expect(claim: &str, holds: bool) -> Result {
    if !holds {
        return Err(format!("against nginx, it is not so that {claim}").into());
    }
    eprintln!("against nginx, {claim}");
    Ok(())
}

//! How each program is run: 16 connections, SHA-256 checked, and no settings of the user's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;
use crate::files::{Served, Set};

#[derive(Clone, Copy, Debug)]
pub enum Racer {
    Liveops,
    Aria2,
    Curl,
    Wget2,
}

/// One download into an empty folder.
pub struct Job<'a> {
    racer: Racer,
    set: &'a Set,
    list: PathBuf,
    pub to: PathBuf,
}

impl Racer {
    pub const ALL: [Racer; 4] = [Racer::Liveops, Racer::Aria2, Racer::Curl, Racer::Wget2];

    pub fn name(self) -> &'static str {
        match self {
            Racer::Liveops => "liveops",
            Racer::Aria2 => "aria2c",
            Racer::Curl => "curl + openssl + sync",
            Racer::Wget2 => "wget2 + openssl + sync",
        }
    }
}

impl<'a> Job<'a> {
    pub fn prepare(racer: Racer, set: &'a Set, to: &Path) -> Result<Job<'a>> {
        let entry = |Served { url, name, checksum, .. }: &Served| match racer {
            Racer::Liveops | Racer::Aria2 => format!("{url}\n  checksum={checksum}\n"),
            Racer::Curl => format!("url = {url}\noutput = {name}\n"),
            Racer::Wget2 => format!("{url}\n"),
        };
        let list = to.with_extension("list");
        fs::create_dir_all(to)?;
        fs::write(&list, set.listing(entry))?;
        Ok(Job { racer, set, list, to: to.to_owned() })
    }

    pub fn run(&self) -> Result {
        let peer = |program, options: &str| {
            let mut command = Command::new(program);
            command.args(options.split_whitespace()).arg(&self.list).current_dir(&self.to);
            run(&mut command).map(drop)
        };
        match self.racer {
            Racer::Liveops => run(&mut liveops(&self.list, &self.to)?).map(drop),
            // It checks the hashes itself. It is faster without its default of filling each file
            // first, and it is spared the final sync.
            Racer::Aria2 => peer("aria2c", "--no-conf --quiet -j 16 --file-allocation=none -i"),
            Racer::Curl => {
                peer(
                    "curl",
                    "-q --no-progress-meter -f -Z --parallel-immediate --parallel-max 16 -K",
                )?;
                self.hash_and_sync()
            }
            Racer::Wget2 => {
                peer("wget2", "--no-config --quiet --no-hsts --max-threads=16 -i")?;
                self.hash_and_sync()
            }
        }
    }

    fn hash_and_sync(&self) -> Result {
        let mut openssl = Command::new("openssl");
        openssl.args(["dgst", "-sha256", "-r"]).args(self.set.0.iter().map(|file| &file.name));
        let digests = run(openssl.current_dir(&self.to))?;
        let expected = self.set.listing(|file| format!("{} *{}\n", file.checksum, file.name));
        if digests != expected.replace("sha-256=", "") {
            return Err("openssl found a wrong file".into());
        }
        run(&mut Command::new("sync")).map(drop)
    }
}

pub fn liveops(manifest: &Path, to: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::var_os("LIVEOPS").ok_or("run benches/compare fetch")?);
    command.arg("fetch").arg(manifest).arg("--to").arg(to).args(["--connections", "16"]);
    command.env("no_proxy", "127.0.0.1").env_remove("NO_PROXY");
    Ok(command)
}

/// Returns the standard output of a command that succeeds.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.env("no_proxy", "127.0.0.1").stderr(Stdio::inherit()).output()?;
    let stdout = String::from_utf8(output.stdout)?;
    if !output.status.success() {
        return Err(
            format!("{:?} ended with {}\n{stdout}", command.get_program(), output.status).into()
        );
    }
    Ok(stdout)
}

/// Debian keeps nginx in /usr/sbin, which is not on every user's path.
pub fn find(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join(program)).find(|path| path.is_file())
}

//! The two bearer tokens, kept in files beside the database.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::live::private_file;

const LENGTH_MIN: usize = 16;

/// What a token allows. The operator may also do all that the game may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Game,
    Operator,
}

impl Role {
    /// Where this role's token is kept.
    pub fn token_file(self, database: &Path) -> PathBuf {
        database.with_added_extension(if self == Role::Game { "token" } else { "operator-token" })
    }

    /// Reads this role's token, making one if there is none.
    pub fn token(self, database: &Path) -> io::Result<String> {
        let path = self.token_file(database);
        if !path.exists() {
            let mut random = [0; 32];
            getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
            let unfinished = path.with_added_extension("tmp");
            let mut file = private_file().truncate(true).open(&unfinished)?;
            writeln!(file, "{}", hex::encode(random))?;
            file.sync_all()?;
            std::fs::rename(unfinished, &path)?;
        }
        let token = std::fs::read_to_string(&path)?.trim().to_owned();
        if token.len() < LENGTH_MIN {
            return Err(io::Error::other(format!(
                "a token has at least {LENGTH_MIN} characters; delete the file for a new one"
            )));
        }
        Ok(token)
    }
}

/// Hashes of the tokens, so that the time a comparison takes says nothing about them.
pub(super) struct Tokens([(Role, [u8; 32]); 2]);

impl Tokens {
    pub fn new(game: &str, operator: &str) -> Tokens {
        Tokens([
            (Role::Game, Sha256::digest(game).into()),
            (Role::Operator, Sha256::digest(operator).into()),
        ])
    }

    /// The role of an `Authorization` header.
    pub fn role(&self, header: &str) -> Option<Role> {
        let (_, token) =
            header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))?;
        let hash: [u8; 32] = Sha256::digest(token.trim()).into();
        self.0.iter().filter(|(_, known)| *known == hash).map(|(role, _)| *role).max()
    }
}

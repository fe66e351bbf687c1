//! Tokens and passes. Each is 256 random bits, so a plain hash is enough to keep.

use sha2::{Digest, Sha256};

use super::{Failure, Result};
use crate::domain::Code;

pub fn secret() -> Result<String> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| Failure::new(Code::Internal, error.to_string()))?;
    Ok(hex::encode(secret))
}

pub fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

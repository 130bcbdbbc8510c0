//! Names for content and commits, each its own type so that they cannot be confused.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 0xf])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// A git commit's id, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct CommitId(String);

impl CommitId {
    pub(crate) fn new(id: impl ToString) -> Self {
        Self(id.to_string())
    }

    /// The whole id.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn short(&self) -> &str {
        &self.0[..self.0.floor_char_boundary(7)]
    }

    /// Whether this is safe to put in a URL. Ledgers and artifacts can hold anything.
    pub(crate) fn is_hex(&self) -> bool {
        !self.0.is_empty() && self.0.bytes().all(|byte| byte.is_ascii_hexdigit())
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `sha256:<hex>` of a file's content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    pub(crate) fn finish(hasher: Sha256) -> Self {
        Self(format!("sha256:{}", hex(&hasher.finalize())))
    }

    /// The digest with its `sha256:` prefix.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The digest that the ledger stores for a test file with this content.
///
/// ```
/// assert!(claimgate::digest_of(b"").as_str().starts_with("sha256:e3b0c442"));
/// ```
pub fn digest_of(content: &[u8]) -> Digest {
    Digest::finish(Sha256::new_with_prefix(content))
}

/// The first 128 bits of a SHA-256 over paths, modes and blob ids, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn finish(hasher: Sha256) -> Self {
        Self(hex(&hasher.finalize()[..16]))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The id of a git blob, or of a submodule's commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct BlobId(pub [u8; 20]);

impl BlobId {
    /// The id of a file with nothing in it.
    pub const EMPTY: Self =
        Self(*b"\xe6\x9d\xe2\x9b\xb2\xd1\xd6\x43\x4b\x8b\x29\xae\x77\x5a\xd8\xc2\xe4\x8c\x53\x91");

    /// An id that no real content has, for content that is unknown or mixed.
    pub fn invented(seed: &[u8]) -> Self {
        let hash = Sha256::digest(seed);
        Self(std::array::from_fn(|index| hash[index]))
    }
}

impl TryFrom<String> for BlobId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits: Option<Vec<u32>> = text.chars().map(|digit| digit.to_digit(16)).collect();
        match digits {
            Some(digits) if digits.len() == 40 => Ok(Self(std::array::from_fn(|index| {
                (digits[2 * index] * 16 + digits[2 * index + 1]) as u8
            }))),
            _ => Err("a blob id is 40 hexadecimal digits".into()),
        }
    }
}

impl From<BlobId> for String {
    fn from(id: BlobId) -> Self {
        hex(&id.0)
    }
}

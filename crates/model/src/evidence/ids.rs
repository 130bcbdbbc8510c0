//! Names for content and commits, each its own type so that they cannot be confused.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A git commit's id, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct CommitId(String);

impl CommitId {
    #[doc(hidden)]
    pub fn new(id: impl ToString) -> Self {
        Self(id.to_string())
    }

    /// The whole id.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    #[doc(hidden)]
    pub fn short(&self) -> &str {
        &self.0[..self.0.floor_char_boundary(7)]
    }

    /// Whether this is safe to put in a URL. Ledgers and artifacts can hold anything.
    #[doc(hidden)]
    pub fn is_hex(&self) -> bool {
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
    #[doc(hidden)]
    pub fn finish(hasher: Sha256) -> Self {
        Self(format!("sha256:{}", hex::encode(hasher.finalize())))
    }

    /// The digest with its `sha256:` prefix.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The digest that the ledger stores for a test file with this content.
///
/// ```
/// # use claimgate_model::evidence as claimgate;
/// assert!(claimgate::digest_of(b"").as_str().starts_with("sha256:e3b0c442"));
/// ```
pub fn digest_of(content: &[u8]) -> Digest {
    Digest::finish(Sha256::new_with_prefix(content))
}

/// The first 128 bits of a SHA-256 over paths, modes and blob ids, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(content: impl AsRef<[u8]>) -> Self {
        Self::finish(Sha256::new_with_prefix(content))
    }

    pub fn finish(hasher: Sha256) -> Self {
        Self(hex::encode(&hasher.finalize()[..16]))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The id of a git blob, or of a submodule's commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum BlobId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl BlobId {
    /// `None` when no object format has ids of this length.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let sha1 = bytes.try_into().map(Self::Sha1);
        sha1.or_else(|_| bytes.try_into().map(Self::Sha256)).ok()
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        }
    }

    /// An id that no real content has, for content that is unknown or mixed.
    pub fn invented(seed: &[u8]) -> Self {
        let hash = Sha256::digest(seed);
        Self::Sha1(std::array::from_fn(|index| hash[index]))
    }
}

impl TryFrom<String> for BlobId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = hex::decode(text).unwrap_or_default();
        Self::from_bytes(&bytes).ok_or("a blob id is 40 or 64 hexadecimal digits")
    }
}

impl From<BlobId> for String {
    fn from(id: BlobId) -> Self {
        hex::encode(id.as_bytes())
    }
}

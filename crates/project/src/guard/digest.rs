//! What a stretch of code comes to: hashes of its tokens, and the names and strings in it.

use std::sync::Arc;

use claimgate_model::evidence::text::pattern;
use sha2::{Digest as _, Sha256};

use super::{
    additions::RowFreedom,
    declaration::{ImportedNames, ModuleImport},
};
use crate::ecosystems::idioms;

pub type CodeName = Arc<str>;
pub type CodeHash = [u8; 16];

/// Longer strings name no file.
const MAX_STRING: usize = 200;

/// How a name is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NameUsage {
    Bare,
    /// After a dot.
    Member,
    /// As a parameter, or in a string that a framework looks up.
    Injected,
    /// In any other string. A parameter may carry it to `getfixturevalue`.
    Quoted,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameMention {
    pub name: CodeName,
    pub usage: NameUsage,
    /// When this use only takes the rows of a table, one by one.
    pub feeds: Option<RowFreedom>,
}

#[derive(Clone, Debug)]
pub struct StringLiteral {
    pub text: CodeName,
    /// It is used as a path, or is spelled like one.
    pub is_a_path: bool,
}

/// An assignment to what the code does not declare itself, or a call that patches.
#[derive(Clone, Debug)]
pub struct OuterWrite {
    /// The variable that it changes, where that is known.
    pub variable: Option<CodeName>,
    /// It is in a function, which need not run when the file loads.
    pub is_deferred: bool,
}

#[derive(Clone, Debug, Default)]
pub struct CodeDigest {
    /// Equal for code that differs only in comments, formatting and the like.
    pub syntax: CodeHash,
    /// Likewise, but of the tokens without the tree's shape, so that no grammar's version shows.
    pub words: CodeHash,
    pub tokens: usize,
    pub mentions: Vec<NameMention>,
    pub strings: Vec<StringLiteral>,
    /// Also those inside it, such as a `require` in a test's body.
    pub imports: Vec<ModuleImport>,
    pub writes: Vec<OuterWrite>,
    /// Its parameters and variables that the code cut out of it can see.
    pub locals: Vec<CodeName>,
    /// It holds more than the plain words of a group's header.
    pub has_substance: bool,
}

#[derive(Default)]
pub struct DigestWriter {
    /// Each token follows a byte that UTF-8 never has, so that no two lists of tokens read alike.
    syntax: Vec<u8>,
    words: Vec<u8>,
    pub digest: CodeDigest,
}

pub fn hash_of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> CodeHash {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0xff]);
    }
    let mut hash = CodeHash::default();
    let length = hash.len();
    hash.copy_from_slice(&hasher.finalize()[..length]);
    hash
}

impl CodeDigest {
    pub fn of_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let hash = hash_of(words);
        Self {
            syntax: hash,
            words: hash,
            ..Self::default()
        }
    }

    pub fn of_import(import: &ModuleImport, bound: &[String]) -> Self {
        let (taken, bound) = match &import.names {
            ImportedNames::One(name) => (name.as_str(), bound),
            ImportedNames::Wildcard => ("*", &[][..]),
            _ => ("", bound),
        };
        let bound = bound.iter().map(String::as_str);
        Self {
            imports: vec![import.clone()],
            ..Self::of_words([import.module.as_str(), taken].into_iter().chain(bound))
        }
    }

    /// For code that has no syntax tree. Any word may be a name, and any string a path.
    pub fn of_tokens<'a>(tokens: impl IntoIterator<Item = &'a str>) -> Self {
        let mut writer = DigestWriter::default();
        let mut usage = NameUsage::Bare;
        for token in tokens {
            writer.token(token);
            let string = token.strip_prefix(['"', '\'']);
            match string {
                Some(string) => writer.insertions(string),
                None => writer.digest.mention_words(usage, token),
            }
            if string.is_some() || (token.len() > 1 && token.contains('/')) {
                let text = token.trim_matches(['"', '\'']);
                writer.string(text, NameUsage::Injected, text.contains(['/', '.']));
            }
            usage = match token {
                "." | "->" => NameUsage::Member,
                _ => NameUsage::Bare,
            };
        }
        writer.finish()
    }

    pub fn mention(&mut self, usage: NameUsage, name: impl Into<CodeName>) {
        self.mentions.push(NameMention {
            name: name.into(),
            usage,
            feeds: None,
        });
    }

    pub fn mention_words(&mut self, usage: NameUsage, text: &str) {
        let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
        for word in words.filter(|word| !word.is_empty()) {
            self.mention(usage, word);
        }
    }

    /// Whether it changes other code as soon as it runs, and not only in a function of its own.
    pub fn patches_at_once(&self) -> bool {
        self.writes.iter().any(|write| !write.is_deferred)
    }

    pub fn adds_hooks(&self) -> bool {
        self.names().any(idioms::adds_a_hook)
    }

    /// The names that it uses as code.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let mentions = self.mentions.iter();
        mentions
            .filter(|mention| mention.usage != NameUsage::Quoted)
            .map(|mention| &*mention.name)
    }
}

impl DigestWriter {
    pub fn token(&mut self, text: &str) {
        self.syntax.push(0xff);
        self.more_text(text);
        self.digest.tokens += 1;
        self.digest.has_substance = self.digest.has_substance
            || (text.contains(char::is_alphanumeric) && !idioms::only_opens_a_group(text));
    }

    /// Continues the last token. A checkout's line endings make no difference.
    pub fn more_text(&mut self, text: &str) {
        for part in text.split('\r') {
            self.syntax.extend_from_slice(part.as_bytes());
            self.words.extend_from_slice(part.as_bytes());
        }
    }

    /// Where a node of this kind opens or, with no kind, closes.
    pub fn boundary(&mut self, kind: &str) {
        self.syntax.push(0xfe);
        self.syntax.extend_from_slice(kind.as_bytes());
        self.syntax.push(0xfd);
    }

    /// Punctuation that the tree's shape implies, and that the words need in its place.
    pub fn punctuation(&mut self, text: &str) {
        self.words.extend_from_slice(text.as_bytes());
    }

    /// A string may insert a variable by `{name}` or `$name`.
    pub fn insertions(&mut self, string: &str) {
        for inserted in pattern!(r"[{$][A-Za-z_][A-Za-z0-9_]*").find_iter(string) {
            self.digest
                .mention(NameUsage::Bare, &inserted.as_str()[1..]);
        }
    }

    /// A string may name a file, a fixture or a method.
    pub fn string(&mut self, text: &str, usage: NameUsage, is_a_path: bool) {
        let digest = &mut self.digest;
        digest.has_substance = true;
        if text.is_empty() || text.len() > MAX_STRING || text.contains('\n') {
            return;
        }
        let text = CodeName::from(text);
        if usage == NameUsage::Injected && !text.contains(' ') {
            digest.mention_words(usage, &text);
        }
        digest.mention(usage, Arc::clone(&text));
        digest.strings.push(StringLiteral { text, is_a_path });
    }

    pub fn finish(mut self) -> CodeDigest {
        self.digest.mentions.sort_unstable();
        self.digest.mentions.dedup();
        self.digest.mentions.shrink_to_fit();
        CodeDigest {
            syntax: hash_of([self.syntax]),
            words: hash_of([self.words]),
            ..self.digest
        }
    }
}

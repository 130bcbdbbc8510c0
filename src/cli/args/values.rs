//! The words that options take.

use clap::{ValueEnum, builder::PossibleValue};

use crate::{
    evidence::Origin,
    judge::{FailOn, ProofState, Selection},
};

/// Gives the core's enums their words, so that the core need not know about clap.
macro_rules! words {
    ($type:ty: $($variant:ident $word:literal),+) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                match self {
                    $(Self::$variant => Some($word.into()),)+
                    #[allow(unreachable_patterns, reason = "a default may have no word")]
                    _ => None,
                }
            }
        }
    };
}

words!(FailOn: Any "any", New "new", Never "never");
words!(Selection: Complete "complete", Partial "partial");
words!(Origin: Local "local", Ci "ci", Release "release");
words!(
    ProofState: Proven "proven", InputsUnchanged "inputs_unchanged", Stale "stale",
    Failing "failing", NotRun "not_run", Unrunnable "unrunnable", NoTest "no_test"
);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Surface {
    Text,
    Json,
    Markdown,
    Html,
    Badge,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Requirement {
    Proven,
}

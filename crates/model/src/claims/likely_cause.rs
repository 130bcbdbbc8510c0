//! A file that cannot be read often has a plainer mistake than the first one met: a typo leaves a
//! key missing, and so does a line that is no YAML.

use std::marker::PhantomData;

use itertools::chain;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    Keyed, Mistake, OtherKeys,
    document::{ClaimEntry, StatusEntry, SubjectEntry},
    keyed::KeyedPlace,
    keys::KeyLevel,
    yaml,
};

/// The file with its keys, and without its values.
#[derive(Deserialize)]
struct Skeleton {
    claims: Option<Vec<Keyed<Unread<ClaimEntry>>>>,
    statuses: Option<Vec<Keyed<Unread<StatusEntry>>>>,
    subjects: Option<Vec<Keyed<Unread<SubjectEntry>>>>,
}

impl KeyedPlace for Skeleton {
    const LEVEL: KeyLevel = KeyLevel::Top;
}

/// Stands in for `T` where only the other keys are wanted.
#[derive(Deserialize)]
#[serde(bound = "")]
struct Unread<T> {
    #[serde(skip)]
    place: PhantomData<T>,
}

impl<T: KeyedPlace> KeyedPlace for Unread<T> {
    const LEVEL: KeyLevel = T::LEVEL;
}

type KeyCheck = fn(&OtherKeys) -> Result<(), Mistake>;

/// The mistake to report, when reading `text` stopped at `met`.
pub fn of(met: Mistake, text: &str, check: KeyCheck) -> Mistake {
    check_syntax_and_keys(text, check).err().unwrap_or(met)
}

fn check_syntax_and_keys(text: &str, check: KeyCheck) -> Result<(), Mistake> {
    let Ok(Keyed::<Skeleton> { known, others }) = yaml::read(text) else {
        return yaml::read::<IgnoredAny>(text).map(drop);
    };
    let claims = known.claims.iter().flatten().map(|it| &it.others);
    let statuses = known.statuses.iter().flatten().map(|it| &it.others);
    let subjects = known.subjects.iter().flatten().map(|it| &it.others);
    chain!([&others], claims, statuses, subjects).try_for_each(check)
}

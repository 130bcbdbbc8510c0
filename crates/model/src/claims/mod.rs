//! YAML to validated claims, with errors that point at a line and column.

mod amendment;
mod breaks;
mod claim;
mod document;
mod error;
mod floors;
mod insertion;
mod keyed;
mod keys;
mod likely_cause;
mod max_age;
mod new_break;
mod new_claim;
mod settings;
mod sources;
mod subjects;
mod typed;
mod validate;
mod version;
mod version_1;
mod yaml;

#[cfg(test)]
pub use self::claim::Subject;
pub use self::{
    amendment::{AMENDMENTS_FOLDER, Amendment},
    breaks::{Break, BreakMismatch},
    claim::{Claim, Claims, GUARANTEED, Relaxation, Terms},
    document::ClaimsYaml,
    error::ClaimsError,
    floors::{FloorGroup, Floors},
    new_claim::NewClaim,
};
use self::{error::Mistake, keyed::Keyed, keys::OtherKeys, version::ClaimsVersion};

/// Where the claims are kept unless an option says otherwise.
pub const DEFAULT_CLAIMS: &str = "docs/CLAIMS.yaml";
const MAX_BYTES: usize = 32 << 20;

/// Reads the text of the claims file named `file`.
pub fn parse(file: &str, text: &str) -> Result<Claims, ClaimsError> {
    read(file, text).map_err(|mistake| ClaimsError::new(file, text, mistake))
}

fn read(file: &str, text: &str) -> Result<Claims, Mistake> {
    if text.len() > MAX_BYTES {
        return Err(Mistake {
            line: 1,
            column: 1,
            message: format!("the file is above the limit of {} MiB", MAX_BYTES >> 20),
        });
    }
    match yaml::read::<Keyed<ClaimsYaml>>(text) {
        Ok(top) if top.known.version == ClaimsVersion::Two => {
            top.all_other_keys()
                .try_for_each(OtherKeys::refuse_unknown)?;
            validate::claims(file, top.known)
        }
        Ok(_) => version_1::convert(file, text),
        Err(met) => match ClaimsVersion::declared_in(text) {
            Ok(ClaimsVersion::One) => version_1::convert(file, text),
            Ok(ClaimsVersion::Two) => Err(likely_cause::of(met, text, OtherKeys::refuse_unknown)),
            Err(mistake) => Err(likely_cause::of(mistake, text, |_| Ok(()))),
        },
    }
}

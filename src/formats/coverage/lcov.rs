//! LCOV trace files.

use foldhash::HashMap;

use super::{CoverageFile, Hits, is_hit};
use crate::formats::{ReadError, lines::Lines};

/// One source file's record.
#[derive(Default)]
struct Record {
    path: String,
    hits: Hits,
    /// Instances of a generic function share a line, and count once.
    function_lines: HashMap<String, String>,
}

impl Record {
    /// `None` for a malformed value.
    fn entry(&mut self, key: &str, value: &str) -> Option<()> {
        let (first, rest) = value.split_once(',').unwrap_or((value, ""));
        match key {
            "DA" => {
                *self.hits.lines.entry(first.parse().ok()?).or_default() |=
                    is_hit(rest.split(',').next()?)?
            }
            "FN" => {
                // Since lcov 2 the last line may come before the name.
                let name = rest
                    .split_once(',')
                    .filter(|(last, _)| last.parse::<u64>().is_ok())
                    .map_or(rest, |(_, name)| name);
                let key = if name.starts_with("_R") || name.starts_with("_Z") {
                    first.into()
                } else {
                    format!("{first} {name}")
                };
                self.hits.functions.entry(key.clone()).or_default();
                self.function_lines.insert(name.into(), key);
            }
            "FNDA" => {
                *self
                    .hits
                    .functions
                    .entry(
                        self.function_lines
                            .get(rest)
                            .map_or(rest, String::as_str)
                            .into(),
                    )
                    .or_default() |= is_hit(first)?
            }
            "FNA" => {
                *self.hits.functions.entry(first.into()).or_default() |=
                    is_hit(rest.split(',').next()?)?
            }
            "BRDA" => {
                let (branch, taken) = rest.rsplit_once(',')?;
                *self
                    .hits
                    .branches
                    .entry((first.parse().ok()?, branch.into()))
                    .or_default() |= taken != "-" && is_hit(taken)?;
            }
            _ => {}
        }
        Some(())
    }
}

pub fn read(mut lines: Lines<'_>) -> Result<CoverageFile, ReadError> {
    let mut coverage = CoverageFile::default();
    let mut open: Option<Record> = None;
    while let Some((number, line)) = lines.next()? {
        let malformed = |cause: &str| ReadError::Malformed {
            line: number,
            cause: cause.into(),
        };
        let line = line.trim();
        match (line.split_once(':'), &mut open) {
            _ if line.is_empty() || line.starts_with('#') => {}
            (Some(("TN", _)), _) => {}
            (Some(("SF", path)), None) => {
                open = Some(Record {
                    path: path.trim().into(),
                    ..Record::default()
                })
            }
            (Some(("SF", _)), Some(_)) => {
                return Err(malformed(
                    "the record before this one has no `end_of_record`",
                ));
            }
            (Some((key, value)), Some(record)) => record
                .entry(key, value)
                .ok_or_else(|| malformed("this LCOV entry has no valid line and count"))?,
            (None, Some(record)) if line == "end_of_record" => {
                let Record { path, hits, .. } = std::mem::take(record);
                coverage.files.entry(path).or_default().unite(hits);
                open = None;
            }
            _ => return Err(malformed("it is neither LCOV nor Cobertura XML")),
        }
    }
    if open.is_some() {
        return Err(ReadError::Truncated(
            "its last record has no `end_of_record`".into(),
        ));
    }
    Ok(coverage)
}

//! Checks subjects for dangling members and cycles.

use foldhash::{HashMap, HashSet};

use super::{Claim, Mistake, claim::Subject, document::SubjectEntry};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

/// The subjects, each after the subjects among its members.
pub fn ordered(entries: &[SubjectEntry], claims: &[Claim]) -> Result<Vec<Subject>, Mistake> {
    let claim_ids: HashSet<&str> = claims.iter().map(|claim| claim.id.as_str()).collect();
    let mut positions = HashMap::default();
    for (position, entry) in entries.iter().enumerate() {
        let id = entry.id.value.trim();
        if claim_ids.contains(id) || positions.insert(id, position).is_some() {
            return Err(entry.id.mistake(format!("the id `{id}` is already used")));
        }
        if entry.members.0.is_empty() {
            let message = format!("the subject `{id}` has no members");
            return Err(entry.id.mistake(message));
        }
    }
    let mut visits = vec![Visit::Waiting; entries.len()];
    let mut ordered = Vec::new();
    // Depth first with an explicit stack, since a chain can be as long as the file.
    let mut stack = Vec::from_iter((0..entries.len()).rev().map(|position| (position, 0)));
    while let Some((position, next)) = stack.pop() {
        if visits[position] == Visit::Done {
            continue;
        }
        let entry = &entries[position];
        let Some(member) = entry.members.0.get(next) else {
            visits[position] = Visit::Done;
            ordered.push(Subject {
                id: entry.id.value.trim().into(),
                members: entry.members.texts().map(String::from).collect(),
            });
            continue;
        };
        visits[position] = Visit::Open;
        stack.push((position, next + 1));
        let name = member.value.as_str();
        match positions.get(name) {
            Some(&inner) if visits[inner] == Visit::Open => {
                return Err(member.mistake(format!("`{name}` is part of a cycle of subjects")));
            }
            Some(&inner) => stack.push((inner, 0)),
            None if claim_ids.contains(name) => {}
            None => {
                let message = format!("the member `{name}` is neither a claim nor a subject");
                return Err(member.mistake(message));
            }
        }
    }
    Ok(ordered)
}

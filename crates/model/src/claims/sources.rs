//! A claim's `source`: the documents, or sections of them, that make its promise.

use super::{
    Mistake,
    typed::{At, input, outside},
};
use crate::evidence::{PathPattern, RepoPath, SourceDocument, text::pattern};

/// A web address is only a link. So is a `#fragment`, unless it can name a section.
pub fn document(
    typed: &At<String>,
    fragments_are_links: bool,
) -> Result<Option<SourceDocument>, Mistake> {
    let (file, fragment) = match typed.value.rsplit_once('#') {
        Some((file, fragment)) if !fragment.contains('/') => (file, fragment),
        _ => (&*typed.value, ""),
    };
    if file.is_empty() || file.starts_with("https://") || file.starts_with("http://") {
        return Ok(None);
    }
    let path = RepoPath::typed(file).ok_or_else(|| outside(typed))?;
    let input = input(typed, path)?;
    let is_a_section = !fragments_are_links
        && SourceDocument::has_sections(input.pattern())
        && !input.pattern().as_str().contains('*')
        && !pattern!(r"^(?:L\d+(?:-L\d+)?)?$").is_match(fragment);
    let section = is_a_section.then(|| fragment.to_owned());
    Ok(Some(SourceDocument { input, section }))
}

/// The files that are inputs only through their sections.
pub fn watched_in_part(
    documents: &[SourceDocument],
    other_inputs: &[PathPattern],
) -> Vec<RepoPath> {
    let (sections, whole): (Vec<_>, Vec<_>) = documents.iter().partition(|it| it.section.is_some());
    let is_watched_whole = |file: &RepoPath| {
        whole.iter().any(|document| document.file() == file)
            || other_inputs.iter().any(|input| input.pattern() == file)
    };
    let files = sections.into_iter().map(|document| document.file().clone());
    files.filter(|file| !is_watched_whole(file)).collect()
}

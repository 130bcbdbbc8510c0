//! Cobertura XML.

use super::{CoverageFile, Hits, is_hit};
use crate::{
    evidence::text::pattern,
    formats::{
        ReadError,
        xml::{Element, Excerpt, Node, Xml, unescaped},
    },
};

/// Far above what one line of code can hold.
const MAX_BRANCHES: u64 = 10_000;

pub fn read(mut xml: Xml<'_>) -> Result<CoverageFile, ReadError> {
    let mut coverage = CoverageFile::default();
    let mut open: Vec<String> = Vec::new();
    let (mut file, mut hits, mut method, mut text) =
        (String::new(), Hits::default(), None, Excerpt::default());
    loop {
        match xml.next(
            open.last()
                .is_some_and(|name| name == "source")
                .then_some(&mut text),
        )? {
            Node::Open(element) => {
                match element.name() {
                    root if open.is_empty() && root != "coverage" => {
                        return Err(element.malformed("Cobertura XML has the root <coverage>"));
                    }
                    "project" => {
                        return Err(
                            element.malformed("this is Clover XML; write Cobertura XML or LCOV")
                        );
                    }
                    "class" => file = element.attributes(["filename"])?.concat(),
                    "method" => {
                        let name = element.attributes(["name", "signature"])?.concat();
                        method = Some((name, false, None));
                    }
                    "line" => {
                        let (number, hit) = line(&element, &mut hits)?;
                        if let Some((_, entered, first_line)) = &mut method {
                            *entered |= hit;
                            first_line.get_or_insert(number);
                        }
                    }
                    _ => {}
                }
                open.push(element.name().into());
            }
            Node::Close => match open.pop().as_deref() {
                Some("source") => coverage
                    .sources
                    .push(unescaped(text.take().into()).trim().into()),
                Some("class") => coverage
                    .files
                    .entry(file.clone())
                    .or_default()
                    .unite(std::mem::take(&mut hits)),
                Some("method") => {
                    if let Some((name, entered, Some(line))) = method.take() {
                        *hits.functions.entry(format!("{line} {name}")).or_default() |= entered;
                    }
                }
                _ => {}
            },
            Node::End => return Ok(coverage),
            _ => {}
        }
    }
}

fn line(element: &Element<'_>, hits: &mut Hits) -> Result<(u64, bool), ReadError> {
    let [number, count, conditions] =
        element.attributes(["number", "hits", "condition-coverage"])?;
    let (number, hit) = number
        .parse()
        .ok()
        .zip(is_hit(&count))
        .ok_or_else(|| element.malformed("a <line> has no valid `number` and `hits`"))?;
    *hits.lines.entry(number).or_default() |= hit;
    if let Some(found) = pattern!(r"\(([0-9]+)/([0-9]+)\)").captures(&conditions) {
        let [taken, total] = [1, 2].map(|group| found[group].parse().unwrap_or(u64::MAX));
        if total > MAX_BRANCHES {
            return Err(element.malformed(format!("a line has more than {MAX_BRANCHES} branches")));
        }
        // Which branches were taken is not said, so several files unite to the best of them.
        (0..total).for_each(|branch| {
            *hits
                .branches
                .entry((number, branch.to_string()))
                .or_default() |= branch < taken
        });
    }
    Ok((number, hit))
}

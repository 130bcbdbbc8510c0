//! Cobertura XML.

use std::mem;

use claimgate_model::evidence::text::pattern;

use super::{
    CoverageFile,
    hits::{Hits, is_hit},
};
use crate::{
    error::ReadError,
    plumbing::{
        Excerpt, InputWindow,
        xml::{self, XmlElement, XmlHandler},
    },
};

/// Far above what one line of code can hold.
const MAX_BRANCHES: u16 = 10_000;

pub fn read(input: InputWindow<'_>) -> Result<CoverageFile, ReadError> {
    Ok(xml::walk::<CoberturaReader>(input)?.coverage)
}

enum CoberturaElement {
    Source,
    Class { file: String },
    Method,
    Other,
}

struct CoberturaMethod {
    name: String,
    first_line: Option<u64>,
    is_hit: bool,
}

#[derive(Default)]
struct CoberturaReader {
    coverage: CoverageFile,
    source: Excerpt,
    class: Hits,
    /// The lines that the methods of the class list. Most tools repeat the class's own there, and
    /// istanbul gives the line of the declaration, which may be no statement.
    in_methods: Hits,
    method: Option<CoberturaMethod>,
}

impl XmlHandler for CoberturaReader {
    type Open = CoberturaElement;

    const ROOTS: &[&str] = &["coverage"];

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        _: Option<&CoberturaElement>,
    ) -> Result<CoberturaElement, ReadError> {
        Ok(match element.name() {
            "project" => {
                return Err(element.malformed("this is Clover XML; write Cobertura XML or LCOV"));
            }
            "source" => CoberturaElement::Source,
            "class" => CoberturaElement::Class {
                file: element.attribute("filename")?.into(),
            },
            "method" => {
                self.method = Some(CoberturaMethod {
                    name: element.attributes(["name", "signature"])?.concat(),
                    first_line: None,
                    is_hit: false,
                });
                CoberturaElement::Method
            }
            "line" => {
                self.line(element)?;
                CoberturaElement::Other
            }
            _ => CoberturaElement::Other,
        })
    }

    fn close(&mut self, open: CoberturaElement) -> Result<(), ReadError> {
        match open {
            CoberturaElement::Source => {
                let source = xml::take_text(&mut self.source);
                self.coverage.sources.push(source.trim().into());
            }
            CoberturaElement::Class { file } => self.close_class(file),
            CoberturaElement::Method => self.close_method(),
            CoberturaElement::Other => {}
        }
        Ok(())
    }

    fn text(&mut self, within: &CoberturaElement, piece: &[u8]) {
        if let CoberturaElement::Source = within {
            self.source.push(piece);
        }
    }
}

impl CoberturaReader {
    fn line(&mut self, element: &XmlElement<'_>) -> Result<(), ReadError> {
        let [number, count, conditions] =
            element.attributes(["number", "hits", "condition-coverage"])?;
        let (Ok(number), Some(is_hit)) = (number.parse(), is_hit(&count)) else {
            return Err(element.malformed("a <line> has no valid `number` and `hits`"));
        };
        let hits = match &mut self.method {
            Some(method) => {
                method.is_hit |= is_hit;
                method.first_line.get_or_insert(number);
                &mut self.in_methods
            }
            None => &mut self.class,
        };
        hits.lines.mark(number, is_hit);
        // `50% (1/2)`
        if let Some(found) = pattern!(r"\(([0-9]+)/([0-9]+)\)").captures(&conditions) {
            let [taken, total] = [1, 2].map(|group| found[group].parse().unwrap_or(u16::MAX));
            if total > MAX_BRANCHES {
                let cause = format!("a line has more than {MAX_BRANCHES} branches");
                return Err(element.malformed(cause));
            }
            let whole_line = (number, String::new());
            hits.branches.count(whole_line, [taken.min(total), total]);
        }
        Ok(())
    }

    fn close_method(&mut self) {
        if let Some(method) = self.method.take()
            && let Some(line) = method.first_line
        {
            self.class
                .functions
                .mark((line, method.name), method.is_hit);
        }
    }

    fn close_class(&mut self, file: String) {
        let (mut hits, in_methods) = (mem::take(&mut self.class), mem::take(&mut self.in_methods));
        if hits.lines.ratio().total == 0 {
            hits.unite(in_methods);
        }
        self.coverage.add(file, hits);
    }
}

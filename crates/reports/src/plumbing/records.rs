//! XML as records. A format says which elements are records, and gets each one when it ends, with
//! its attributes and with the message and the trace that stood inside it.

use super::{
    Excerpt, InputWindow,
    numbers::count,
    xml::{self, XmlElement, XmlHandler, take_text},
};
use crate::{
    case_result::{CaseResult, FailureText},
    error::ReadError,
    model::{CaseGatherer, Report},
};

const MAX_ATTRIBUTES: usize = 256;
/// Of the tags of all records that are open.
const MAX_HELD_BYTES: usize = 32 << 20;

/// What an element is to a format. A part of an explanation belongs to the innermost record.
#[derive(Clone, Copy)]
pub enum XmlRole {
    Record,
    /// A record whose own text is its message.
    TextRecord,
    Message,
    Trace,
    /// This attribute of it is the type of the exception.
    Exception(&'static str),
    /// It makes the report malformed, for this cause.
    Misplaced(&'static str),
    Other,
}

pub trait RecordReader: Default {
    /// The names that a root element may have.
    const ROOTS: &[&str];

    /// The `parent` of a root is empty.
    fn role(name: &str, parent: &str) -> XmlRole;

    /// May give a record a suite of its own, which those inside it then have.
    fn open(&mut self, _: &mut XmlRecord, _: &mut Report) {}

    /// The records `around` it come outermost first.
    fn close(
        &mut self,
        record: XmlRecord,
        around: &[XmlRecord],
        cases: &mut CaseGatherer,
    ) -> Result<(), ReadError>;
}

pub fn read_records<R: RecordReader>(input: InputWindow<'_>) -> Result<Report, ReadError> {
    Ok(xml::walk::<RecordWalk<R>>(input)?.cases.finish())
}

#[derive(Default)]
pub struct XmlRecord {
    /// The element's name, and then the name and the value of each attribute.
    tag: String,
    name_end: usize,
    /// Where in `tag` each one starts, its value starts, and it ends.
    attributes: Vec<[u32; 3]>,
    pub suite: usize,
    pub cases_before: usize,
    failures_before: usize,
    exception: String,
    pub message: Excerpt,
    trace: Excerpt,
}

impl XmlRecord {
    pub fn name(&self) -> &str {
        &self.tag[..self.name_end]
    }

    /// The value of an attribute; empty where it is absent.
    pub fn get(&self, name: &str) -> &str {
        let part = |start: u32, end: u32| &self.tag[start as usize..end as usize];
        let mut attributes = self.attributes.iter();
        let found = attributes.rfind(|&&[start, value, _]| part(start, value) == name);
        found.map_or("", |&[_, value, end]| part(value, end))
    }

    /// The sum of the totals in these attributes.
    pub fn total(&self, names: &[&str]) -> usize {
        names.iter().map(|name| count(self.get(name))).sum()
    }

    /// How many cases have failed since it began.
    pub fn failures(&self, report: &Report) -> usize {
        report.failures() - self.failures_before
    }

    /// Explains a result word.
    pub fn result(&self, word: &str) -> CaseResult {
        let told = FailureText {
            kind: &self.exception,
            message: &take_text(&mut self.message.clone()),
            trace: &take_text(&mut self.trace.clone()),
        };
        CaseResult::of_word(word, told)
    }
}

#[derive(Default)]
struct RecordWalk<R> {
    reader: R,
    cases: CaseGatherer,
    /// Those that are open, outermost first.
    records: Vec<XmlRecord>,
    /// The names of all open elements.
    names: String,
}

impl<R: RecordReader> XmlHandler for RecordWalk<R> {
    /// With where its name starts in `names`.
    type Open = (XmlRole, usize);

    const ROOTS: &[&str] = R::ROOTS;

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        parent: Option<&Self::Open>,
    ) -> Result<Self::Open, ReadError> {
        let (name, start) = (element.name(), self.names.len());
        let role = R::role(name, parent.map_or("", |&(_, start)| &self.names[start..]));
        self.names.push_str(name);
        match (role, self.records.last_mut()) {
            (XmlRole::Record | XmlRole::TextRecord, _) => self.open_record(element)?,
            (XmlRole::Exception(attribute), Some(record)) => {
                record.exception = element.attribute(attribute)?.into();
            }
            (XmlRole::Misplaced(cause), _) => return Err(element.malformed(cause)),
            _ => {}
        }
        Ok((role, start))
    }

    fn close(&mut self, (role, start): Self::Open) -> Result<(), ReadError> {
        self.names.truncate(start);
        let is_a_record = matches!(role, XmlRole::Record | XmlRole::TextRecord);
        if let Some(record) = self.records.pop_if(|_| is_a_record) {
            self.reader.close(record, &self.records, &mut self.cases)?;
        }
        self.cases.report.within_limits()
    }

    fn text(&mut self, (role, _): &Self::Open, piece: &[u8]) {
        match (role, self.records.last_mut()) {
            (XmlRole::Message | XmlRole::TextRecord, Some(record)) => record.message.push(piece),
            (XmlRole::Trace, Some(record)) => record.trace.push(piece),
            _ => {}
        }
    }
}

impl<R: RecordReader> RecordWalk<R> {
    fn open_record(&mut self, element: &XmlElement<'_>) -> Result<(), ReadError> {
        let report = &mut self.cases.report;
        // There is room for a usual tag, which then never has to move.
        let mut record = XmlRecord {
            tag: String::with_capacity(512) + element.name(),
            name_end: element.name().len(),
            attributes: Vec::with_capacity(16),
            suite: self.records.last().map_or(0, |around| around.suite),
            cases_before: report.case_count(),
            failures_before: report.failures(),
            ..XmlRecord::default()
        };
        element.each_attribute(|name, value| {
            let start = record.tag.len();
            record.tag.extend([name, value]);
            let bounds = [start, start + name.len(), record.tag.len()];
            record.attributes.push(bounds.map(|at| at as u32));
        })?;
        let held = self.records.iter().chain([&record]).map(|it| it.tag.len());
        if record.attributes.len() > MAX_ATTRIBUTES || held.sum::<usize>() > MAX_HELD_BYTES {
            let mebibytes = MAX_HELD_BYTES >> 20;
            return Err(element.malformed(format!(
                "a tag is above the limit of {MAX_ATTRIBUTES} attributes, or with those around it \
                 of {mebibytes} MiB"
            )));
        }
        self.reader.open(&mut record, report);
        self.records.push(record);
        Ok(())
    }
}

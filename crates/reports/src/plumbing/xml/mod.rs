//! XML elements as a stream. Text is passed on in constant memory, however long a log is.

#[cfg(test)]
mod tests;

use std::{borrow::Cow, io, mem};

use claimgate_model::evidence::text::ForeignText;
use quick_xml::{
    Reader,
    errors::{Error, IllFormedError},
    events::{
        Event,
        attributes::{Attribute, Attributes},
    },
    parser::{ElementParser, Parser},
};

use super::{symptom::Excerpt, window::InputWindow};
use crate::error::ReadError;

const MAX_DEPTH: usize = 256;

/// Takes the elements of a document in order.
pub trait XmlHandler: Default {
    /// What the handler remembers about an element while it is open.
    type Open;

    /// The names that a root element may have. Documents may follow each other in one file.
    const ROOTS: &[&str];

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        parent: Option<&Self::Open>,
    ) -> Result<Self::Open, ReadError>;

    fn close(&mut self, open: Self::Open) -> Result<(), ReadError>;

    /// A piece of text or CDATA, still escaped. A piece may end inside a character.
    fn text(&mut self, within: &Self::Open, piece: &[u8]);

    fn comment(&mut self, _text: &str) {}
}

pub struct XmlElement<'a> {
    /// With its namespace.
    name: &'a str,
    attributes: &'a str,
    input: &'a InputWindow<'a>,
}

impl<'a> XmlElement<'a> {
    /// The name without its namespace.
    pub fn name(&self) -> &'a str {
        let colon = self.name.bytes().position(|byte| byte == b':');
        colon.map_or(self.name, |at| &self.name[at + 1..])
    }

    /// Passes on the name and the value of each attribute.
    #[inline]
    pub fn each_attribute(
        &self,
        mut take: impl FnMut(&'a str, &Cow<'a, str>),
    ) -> Result<(), ReadError> {
        let has_escapes = memchr::memchr(b'&', self.attributes.as_bytes()).is_some();
        let mut attributes = Attributes::new(self.attributes, 0);
        attributes.with_checks(false);
        // Each is used where it lies. Moving it costs as much as finding it.
        while let Some(attribute) = &mut attributes.next() {
            let Attribute { key, value } = attribute
                .as_mut()
                .map_err(|error| self.malformed(format!("in <{}>, {error}", self.name)))?;
            if has_escapes {
                *value = unescaped(mem::take(value));
            }
            take(key.into_inner(), value);
        }
        Ok(())
    }

    /// The element without its first attribute, if that is written as `name="value"`. One that is
    /// known needs no parsing.
    #[inline]
    pub fn after(&self, name: &str, value: &str) -> Option<Self> {
        let quoted = self.attributes.strip_prefix(' ')?.strip_prefix(name)?;
        let (written, rest) = quoted.strip_prefix("=\"")?.split_at_checked(value.len())?;
        let attributes = rest.strip_prefix('"')?;
        let is_plain = || memchr::memchr2(b'&', b'"', value.as_bytes()).is_none();
        (written == value && is_plain()).then_some(Self {
            attributes,
            ..*self
        })
    }

    /// The values of these attributes; empty where one is absent.
    #[inline]
    pub fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Cow<'a, str>; N], ReadError> {
        let mut values = [const { Cow::Borrowed("") }; N];
        self.each_attribute(|name, value| {
            if let Some(index) = names.iter().position(|wanted| *wanted == name) {
                values[index] = value.clone();
            }
        })?;
        Ok(values)
    }

    /// Empty where it is absent.
    pub fn attribute(&self, name: &str) -> Result<Cow<'a, str>, ReadError> {
        self.attributes([name]).map(|[value]| value)
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        let mut found = false;
        // A malformed attribute is reported when the attributes are read.
        let _ = self.each_attribute(|own, _| found |= own == name);
        found
    }

    pub fn malformed(&self, cause: impl ToString) -> ReadError {
        malformed(self.input, &cause.to_string())
    }
}

fn malformed(input: &InputWindow<'_>, cause: &str) -> ReadError {
    ReadError::Malformed {
        line: input.line(),
        cause: ForeignText::new(cause).to_string(),
    }
}

fn truncated() -> ReadError {
    ReadError::Truncated("the XML ends before its elements are closed".into())
}

/// The name of the first element. Nothing is consumed.
pub fn root_name(input: &mut InputWindow<'_>) -> Result<String, ReadError> {
    let root = input.search(|ahead| {
        let mut reader = Reader::from_reader(ahead);
        reader.config_mut().allow_dangling_amp = true;
        loop {
            match reader.read_event().ok()? {
                Event::Start(start) | Event::Empty(start) => {
                    return Some(start.local_name().into_inner().to_owned());
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    })?;
    root.ok_or_else(|| ReadError::Truncated("the XML has no element".into()))
}

/// Gives the whole input to a new handler.
pub fn walk<H: XmlHandler>(mut input: InputWindow<'_>) -> Result<H, ReadError> {
    let mut walk = XmlWalk {
        handler: H::default(),
        open: Vec::new(),
        names: String::new(),
    };
    loop {
        pass_text(&mut input, |piece| walk.text(piece))?;
        match input.ahead(2)? {
            [] if walk.open.is_empty() => return Ok(walk.handler),
            [] => return Err(truncated()),
            [_, b'!' | b'?', ..] => walk.remark(&mut input)?,
            [_, b'/', ..] => walk.end_tag(&mut input)?,
            _ => walk.tag(&mut input)?,
        }
    }
}

struct XmlWalk<H: XmlHandler> {
    handler: H,
    /// Each open element, with where its name starts in `names`.
    open: Vec<(H::Open, usize)>,
    names: String,
}

impl<H: XmlHandler> XmlWalk<H> {
    fn text(&mut self, piece: &[u8]) {
        if let Some((within, _)) = self.open.last() {
            self.handler.text(within, piece);
        }
    }

    /// A comment, a declaration or a processing instruction.
    fn remark(&mut self, input: &mut InputWindow<'_>) -> Result<(), ReadError> {
        let mut buffer = Vec::new();
        let event = Reader::from_reader(&mut *input).read_event_into(&mut buffer);
        match event.map_err(|error| explain(input, error))? {
            Event::Comment(comment) => self.handler.comment(&comment.into_inner()),
            // An entity could stand for a failure, so it cannot simply be ignored.
            Event::DocType(doctype) if doctype.contains("<!ENTITY") => {
                let cause = "it declares XML entities, which are never expanded";
                return Err(malformed(input, cause));
            }
            _ => {}
        }
        Ok(())
    }

    /// The end tag that is due is known, and needs no parsing.
    #[inline]
    fn end_tag(&mut self, input: &mut InputWindow<'_>) -> Result<(), ReadError> {
        let start = self.open.last().map_or(0, |(_, start)| *start);
        let name = &self.names.as_bytes()[start..];
        let after_name = input.ahead(name.len() + 3)?[2..].strip_prefix(name);
        let is_due = matches!(after_name, Some([b'>', ..]));
        let Some((closed, _)) = self.open.pop_if(|_| is_due) else {
            return self.tag(input);
        };
        input.skip(name.len() + 3);
        self.names.truncate(start);
        self.handler.close(closed)
    }

    #[inline]
    fn tag(&mut self, input: &mut InputWindow<'_>) -> Result<(), ReadError> {
        let end = input.search(end_of_tag)?.ok_or_else(truncated)?;
        input.skip(end + 1);
        let input = &*input;
        let content = str::from_utf8(&input.behind(end + 1)[1..end]);
        let content = content.map_err(|error| malformed(input, &error.to_string()))?;
        if let Some(name) = content.strip_prefix('/') {
            let closed = self.leave(name.trim_ascii_end());
            let closed = closed.map_err(|error| explain(input, error.into()))?;
            return self.handler.close(closed);
        }
        let if_empty = content.strip_suffix('/');
        let content = if_empty.unwrap_or(content);
        let name_end = content.bytes().position(|byte| byte.is_ascii_whitespace());
        let (name, attributes) = content.split_at(name_end.unwrap_or(content.len()));
        let opened = self.enter(&XmlElement {
            name,
            attributes,
            input,
        })?;
        if if_empty.is_some() {
            return self.handler.close(opened);
        }
        self.open.push((opened, self.names.len()));
        self.names.push_str(name);
        Ok(())
    }

    #[inline]
    fn enter(&mut self, element: &XmlElement<'_>) -> Result<H::Open, ReadError> {
        if self.open.len() == MAX_DEPTH {
            let cause = format!("elements are nested above the limit of {MAX_DEPTH}");
            return Err(element.malformed(cause));
        }
        if self.open.is_empty() && !H::ROOTS.contains(&element.name()) {
            let (found, wanted) = (element.name(), H::ROOTS.join("> or <"));
            return Err(element.malformed(format!("a root element is <{found}>, not <{wanted}>")));
        }
        let parent = self.open.last().map(|(parent, _)| parent);
        self.handler.open(element, parent)
    }

    #[inline]
    fn leave(&mut self, name: &str) -> Result<H::Open, IllFormedError> {
        let Some((closed, start)) = self.open.pop() else {
            return Err(IllFormedError::UnmatchedEndTag(name.into()));
        };
        if self.names[start..] != *name {
            let (expected, found) = (self.names[start..].into(), name.into());
            return Err(IllFormedError::MismatchedEndTag { expected, found });
        }
        self.names.truncate(start);
        Ok(closed)
    }
}

/// A tag ends at its first `>`, unless a quote is open there. Only then must each quote be followed.
#[inline]
fn end_of_tag(ahead: &[u8]) -> Option<usize> {
    let first = memchr::memchr2(b'>', b'\'', ahead)?;
    let toggle = |is_open: bool, byte: &u8| is_open ^ (*byte == b'"');
    match ahead[first] == b'>' && !ahead[..first].iter().fold(false, toggle) {
        true => Some(first),
        false => ElementParser::default().feed(ahead),
    }
}

fn explain(input: &InputWindow<'_>, error: Error) -> ReadError {
    match error {
        Error::Io(error) => ReadError::Refused(error.to_string()),
        Error::Syntax(_) => truncated(),
        other => malformed(input, &other.to_string()),
    }
}

/// Text with a stray `&` stays as it was written.
fn unescaped(text: Cow<'_, str>) -> Cow<'_, str> {
    match quick_xml::escape::unescape(&text) {
        Ok(Cow::Owned(plain)) => Cow::Owned(plain),
        _ => text,
    }
}

/// Empties an excerpt of an element's text.
pub fn take_text(excerpt: &mut Excerpt) -> String {
    unescaped(excerpt.take().into()).into_owned()
}

/// Consumes text and CDATA up to the next tag. The parser would hold each in memory whole.
#[inline]
fn pass_text(input: &mut InputWindow<'_>, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    const CDATA: &[u8] = b"<![CDATA[";
    input.begin_piece();
    loop {
        let ahead = input.ahead(CDATA.len())?;
        if ahead.starts_with(CDATA) {
            input.skip(CDATA.len());
            pass_cdata(input, &mut take)?;
        } else if matches!(ahead.first(), None | Some(b'<')) {
            return Ok(());
        } else {
            let length = memchr::memchr(b'<', ahead).unwrap_or(ahead.len());
            take(&ahead[..length]);
            input.skip(length);
        }
    }
}

fn pass_cdata(input: &mut InputWindow<'_>, take: &mut impl FnMut(&[u8])) -> io::Result<()> {
    const END: &[u8] = b"]]>";
    loop {
        let ahead = input.ahead(END.len())?;
        if let Some(length) = memchr::memmem::find(ahead, END) {
            take(&ahead[..length]);
            input.skip(length + END.len());
            return Ok(());
        } else if ahead.len() < END.len() {
            return Ok(());
        }
        // The end of the buffer may be the start of the marker.
        let length = ahead.len() - (END.len() - 1);
        take(&ahead[..length]);
        input.skip(length);
    }
}

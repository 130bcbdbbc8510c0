//! Random documents, sound and broken, must read as quick-xml's own events and attributes do.

use quick_xml::events::Event;

use super::*;

/// Writes down each element with its attributes.
#[derive(Default)]
struct Transcript(Vec<String>);

impl XmlHandler for Transcript {
    type Open = ();

    const ROOTS: &[&str] = &["r"];

    fn open(&mut self, element: &XmlElement<'_>, _: Option<&()>) -> Result<(), ReadError> {
        self.0.push(element.name().into());
        element.each_attribute(|name, value| self.0.push(format!("{name}={value}")))
    }

    fn close(&mut self, (): ()) -> Result<(), ReadError> {
        self.0.push("end".into());
        Ok(())
    }

    fn text(&mut self, (): &(), _: &[u8]) {}
}

fn ours(xml: &str) -> Option<Vec<String>> {
    let input = InputWindow::decoding(xml.as_bytes()).unwrap();
    Some(walk::<Transcript>(input).ok()?.0)
}

fn by_quick_xml(xml: &str) -> Option<Vec<String>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut transcript, mut depth) = (Vec::new(), 0);
    loop {
        match reader.read_event().ok()? {
            Event::Start(start) => {
                let name = start.local_name().into_inner().to_owned();
                transcript.push((depth > 0 || name == "r").then_some(name)?);
                for attribute in start.attributes().with_checks(false) {
                    // It takes a stray `=` for the start of a name.
                    let attribute = attribute.ok().filter(|it| !it.key.0.starts_with('='))?;
                    let value = unescaped(attribute.value);
                    transcript.push(format!("{}={value}", attribute.key.0));
                }
                depth += 1;
            }
            Event::End(_) => {
                transcript.push("end".into());
                depth -= 1;
            }
            Event::Eof => return (depth == 0).then_some(transcript),
            _ => {}
        }
    }
}

#[test]
fn documents_are_read_as_quick_xml_reads_them() {
    const SOUND: &str = "<?xml version=\"1.0\"?><r a = '1>' é=\"'&lt;\"\r\n\tb=\"\">x<!-- <c> -->\
                         <n:s c=\"/\"/><t><![CDATA[</t>]]></t\n><u /></r><r/>";
    let mut random = fastrand::Rng::with_seed(1);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..2000 {
        let mut letters = Vec::from_iter(SOUND.chars());
        for _ in 0..random.usize(..3) {
            let at = random.usize(..letters.len());
            let other = random.choice(Vec::from_iter("<>/='\" :é!?".chars()));
            letters.splice(at..at + random.usize(..2), other.filter(|_| random.bool()));
        }
        let xml = String::from_iter(letters);
        let transcript = ours(&xml);
        assert_eq!(transcript, by_quick_xml(&xml), "{xml}");
        read += usize::from(transcript.is_some());
        refused += usize::from(transcript.is_none());
    }
    assert!(read > 500 && refused > 500, "{read} and {refused}");
}

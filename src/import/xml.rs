//! XML as a tree of elements. It is built without recursion, and entities that a file declares are never expanded.

use crate::error::{At, Error, Result, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

#[derive(Default)]
pub(super) struct Element {
    /// Without its namespace.
    pub tag: String,
    /// Where it starts, from 1.
    pub line: usize,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    /// The text between its children.
    pub text: String,
}

impl Element {
    /// A nameless element around those of a document.
    pub fn parse(text: &str, max_depth: usize) -> Result<Self> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let (mut open, mut current) = (Vec::new(), Self::default());
        let (mut line, mut counted) = (1, 0);
        loop {
            let position = (reader.buffer_position() as usize).clamp(counted, text.len());
            line += text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n').count();
            counted = position;
            match reader.read_event().map_err(Error::invalid).at(format_args!("line {line}"))? {
                Event::Start(start) => {
                    ensure!(open.len() < max_depth, "line {line}: elements nest deeper than {max_depth}");
                    let opened = Self::opened(&start, line).at(format_args!("line {line}"))?;
                    open.push(std::mem::replace(&mut current, opened));
                }
                Event::End(_) => {
                    let closed = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                    current.children.push(closed);
                }
                Event::Text(text) => current.text += &String::from_utf8_lossy(&text),
                Event::CData(text) => current.text += &String::from_utf8_lossy(&text),
                Event::GeneralRef(_) => current.text.push(' '),
                Event::Eof => {
                    ensure!(
                        open.is_empty(),
                        "line {line}: the file ends within the element of line {}",
                        current.line
                    );
                    return Ok(current);
                }
                _ => {}
            }
        }
    }

    fn opened(start: &BytesStart, line: usize) -> Result<Self> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(Error::invalid)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(Error::invalid)?;
            attributes.push((String::from_utf8_lossy(attribute.key.as_ref()).into(), value.into()));
        }
        let tag = String::from_utf8_lossy(start.local_name().as_ref()).into();
        Ok(Self { tag, line, attributes, ..Self::default() })
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn children_named(&self, tag: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    /// The elements named `tag` at any depth, in the document's order.
    pub fn all_named(&self, tag: &str) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        let all = std::iter::from_fn(move || {
            let next = waiting.pop()?;
            waiting.extend(next.children.iter().rev());
            Some(next)
        });
        all.filter(move |element| element.tag == tag)
    }
}

/// A bound on the memory of a parsed text.
pub(super) fn parsed_bytes(text: &str) -> usize {
    let bytes_for = |byte: u8| match byte {
        b'<' => 400,
        b'=' => 200,
        _ => 3,
    };
    text.bytes().map(bytes_for).fold(0, usize::saturating_add)
}

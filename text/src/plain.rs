use std::fmt::{self, Display, Write};

/// Someone else's text on one line, with nothing in it that a terminal would act on.
pub struct Plain<'a>(pub &'a str);

impl Display for Plain<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => Ok(()),
            _ if c.is_control() => out.write_char(if c.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER }),
            _ => out.write_char(c),
        })
    }
}

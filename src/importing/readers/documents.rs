//! Files that are one article each.

use std::io::Read;

use porsa_text::Article;

use super::Settings;
use crate::formats::stream::{Allowance, NOT_UTF8};
use crate::importing::files::Input;
use crate::importing::intake::Intake;
use crate::importing::markup;
use crate::{Error, Result};

/// In characters. A longer first line is a paragraph.
const LONGEST_TITLE: usize = 200;

pub fn read_text(input: &Input, text: impl Read, intake: &mut Intake) -> Result<()> {
    let text = String::from_utf8(whole(input, text)?).ok().filter(|text| !text.contains('\0'));
    let text = match markup::body(&text.ok_or_else(|| Error::file(&input.path, NOT_UTF8))?) {
        Ok(text) if text.is_empty() => return intake.skip(1, "the file is empty"),
        Ok(text) => text,
        Err(reason) => return intake.skip(1, &reason),
    };
    let titled =
        text.split_once('\n').filter(|(first, _)| first.chars().count() <= LONGEST_TITLE && !first.ends_with('.'));
    let (title, body) = titled.unwrap_or(("", &text));
    let category = input.folders.clone().unwrap_or_default();
    intake.article(Article { title: title.into(), body: body.into(), category, ..Article::default() })
}

pub fn read_page(input: &Input, text: impl Read, settings: &Settings, intake: &mut Intake) -> Result<()> {
    match porsa_crawler::extract_saved(&settings.profiles, &whole(input, text)?, settings.encoding.is_some()) {
        Ok(article) => intake.article(article),
        Err(cause) if cause.to_string().contains("charset") => intake.skip(1, NOT_UTF8),
        Err(cause) => intake.skip(1, &cause.to_string()),
    }
}

fn whole(input: &Input, text: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Allowance::default().limit(text).read_to_end(&mut bytes).map_err(|cause| Error::file(&input.path, cause))?;
    Ok(bytes)
}

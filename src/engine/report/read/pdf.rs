//! The text of a PDF.

use super::{within_limit, without_panic};
use crate::engine::Result;
use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use std::panic::AssertUnwindSafe;
use std::path::Path;

/// A page's text, or why it has none.
type Page = Result<String, &'static str>;

const SCANNED: &str = "it has no text, so it is scanned or blank; a scan needs OCR first";

/// The pages of a file, and its hash.
pub fn pages(path: &Path) -> Result<(Vec<Page>, String)> {
    within_limit(path, |bytes| {
        let document = without_panic(|| Document::load_mem(&bytes).ok()).flatten();
        let mut document = document.ok_or("this is not a PDF, or it is damaged")?;
        // Many encrypted files open without a password.
        if document.is_encrypted() && without_panic(AssertUnwindSafe(|| document.decrypt("").ok())).flatten().is_none()
        {
            return Err("it is encrypted; save a copy without the password".into());
        }
        let pages: Vec<_> = document.get_pages().into_keys().map(|number| page(&document, number)).collect();
        if pages.is_empty() { Err("it has no pages, or it is damaged".into()) } else { Ok(pages) }
    })
}

fn page(document: &Document, number: u32) -> Page {
    let mut text = String::new();
    let read = AssertUnwindSafe(|| output_doc_page(document, &mut PlainTextOutput::new(&mut text), number).ok());
    without_panic(read).flatten().ok_or("it is damaged, or has a font that cannot be read")?;
    if text.contains(char::is_alphabetic) { Ok(text) } else { Err(SCANNED) }
}

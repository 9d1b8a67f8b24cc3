//! Values as Java source, for assertions on what a test was seen to give.

pub fn tolerance(value: f64, relative: f64) -> f64 {
    value.abs().max(1.0) * relative
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
}

/// As `Object.toString` writes one, or a path in the scratch folder. Neither is the same in the user's own run.
pub fn has_address(text: &str) -> bool {
    text.contains("/testloom")
        || text.split('@').skip(1).any(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 5)
}

/// In ASCII, whatever the file's encoding. Java reads `\u` before all else, so controls are in octal.
pub fn escaped(text: &str, quote: char) -> String {
    let unit = |unit: u16| match char::from_u32(unit.into()) {
        Some(c) if c == quote || c == '\\' => format!("\\{c}"),
        Some(c @ ' '..='~') => c.into(),
        Some('\n') => "\\n".into(),
        Some('\t') => "\\t".into(),
        _ if unit < 0x80 => format!("\\{unit:03o}"),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(unit).collect()
}

//! The English words that the rules know, in lower case.

pub const NUMBERS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

pub const DETERMINERS: &[&str] = &["a", "an", "the", "my", "our", "your", "this", "each"];

/// Words that cannot go on a noun phrase.
#[rustfmt::skip]
pub const BOUNDARIES: &[&str] = &[
    "and", "at", "before", "after", "by", "for", "if", "in", "on", "or", "using", "when", "with", "without", "online",
    "today", "take", "takes", "cost", "costs",
];

/// Verbs that are not also their own past tense.
#[rustfmt::skip]
pub const VERBS: &[&str] = &[
    "accept", "attend", "borrow", "bring", "cancel", "collect", "confirm", "finish", "pay", "register", "renew",
    "reply", "return", "send", "sign", "submit", "take", "update", "use", "verify",
];

#[rustfmt::skip]
pub const PARTICIPLES: &[&str] =
    &["accepted", "allowed", "available", "covered", "included", "needed", "permitted", "required", "supported", "used"];

/// Pairs of which either can stand wherever the other does.
#[rustfmt::skip]
pub const OPPOSITES: &[[&str; 2]] = &[
    ["before", "after"], ["maximum", "minimum"], ["earliest", "latest"], ["highest", "lowest"], ["longest", "shortest"],
    ["largest", "smallest"], ["best", "worst"], ["oldest", "youngest"], ["enable", "disable"], ["enabled", "disabled"],
    ["activate", "deactivate"], ["lock", "unlock"], ["locked", "unlocked"], ["freeze", "unfreeze"],
    ["install", "uninstall"], ["increase", "decrease"], ["upgrade", "downgrade"], ["upload", "download"],
    ["import", "export"], ["buy", "sell"], ["accepted", "rejected"], ["allowed", "forbidden"], ["opens", "closes"],
    ["opening", "closing"], ["inside", "outside"], ["advantages", "disadvantages"], ["incoming", "outgoing"],
    ["weekdays", "weekends"],
];

/// Pairs that are opposites only in some places.
pub const ON_OFF: [&str; 2] = ["on", "off"];
pub const OPEN_CLOSE: [&str; 2] = ["open", "close"];
pub const EARLY_LATE: [&str; 2] = ["early", "late"];
pub const OVER_UNDER: [&str; 2] = ["over", "under"];

/// Things of one kind, spelled as they are written. Each class is of one grammatical number.
#[rustfmt::skip]
pub const ENTITIES: &[&[&str]] = &[
    &["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    &["Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays"],
    &["January", "February", "April", "June", "July", "August", "September", "October", "November", "December"],
    &["dollars", "euros", "yen", "francs", "rupees"],
    &["USD", "EUR", "GBP", "JPY"],
    &["English", "French", "German", "Spanish", "Chinese", "Japanese", "Arabic"],
    &["France", "Germany", "Spain", "China", "Japan", "India", "Canada", "Australia"],
    &["London", "Paris", "Berlin", "Madrid", "Tokyo", "Sydney"],
    &["Android", "iOS", "Linux", "macOS"],
    &["Visa", "Mastercard"],
    &["adults", "children", "students", "teachers"],
    &["books", "DVDs", "magazines", "laptops"],
];

/// The same for nouns that may be verbs, or take an article, and so are known only after a determiner.
pub const NOUNS: &[&[&str]] = &[&["adult", "child", "student", "teacher"], &["book", "DVD", "magazine", "laptop"]];

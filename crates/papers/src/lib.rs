//! Trial reports: getting them, reading them, and finding facts in them.

mod document;
pub mod fetch;
pub mod ground;
pub mod held;
mod jats;
pub mod layout;
pub mod locate;
mod markdown;
mod ocr;
mod page;
pub mod passages;
pub mod pdf;
pub mod quotation;
mod read;
pub mod shards;
mod snippet;
mod thousands;

pub use document::{Anchor, Document, Paragraph, Row, Table, TableCell, Text};
pub use ocr::{OCR_FORMAT, is_sound_entry, why_no_ocr};
pub use page::{Page, Source, Word};
pub use read::{Ocr, Options, read};

/// The invented scan that the demo grounds its facts in.
pub const DEMO_PAPER: &[u8] = include_bytes!("demo-paper.pdf");

macro_rules! articles {
    ($($name:literal)*) => { &[$(include_bytes!(concat!("demo/", $name, ".xml"))),*] };
}

/// The invented papers of the demo's review of tea.
pub const TEA_ARTICLES: &[&[u8]] = articles!("maple" "nutmeg" "olive" "poplar" "quince" "rowan" "spruce" "teak");

/// Those of its review of moss.
pub const MOSS_ARTICLES: &[&[u8]] = articles!(
    "moss/aspen" "moss/beech" "moss/cherry" "moss/damson" "moss/elder" "moss/fig" "moss/guelder"
    "moss/holly" "moss/ironwood" "moss/jarrah" "moss/kauri" "moss/medlar" "moss/nettle" "moss/osier"
    "moss/pear" "moss/redwood" "moss/sloe"
);

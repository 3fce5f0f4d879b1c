use std::sync::LazyLock;

use porsa_text::{Date, jalali_numbers};
use regex::Regex;
use url::{Position, Url};

/// A profile's path with a Jalali day and a page number filled in.
pub fn fill(template: &str, day: i64, page: u32) -> String {
    let date = |(year, month, day): (i16, i8, i8)| format!("{year}/{month:02}/{day:02}");
    let (today, tomorrow) = (jalali_numbers(day), jalali_numbers(day + 1));
    let values = [
        ("{year}", today.0.to_string()),
        ("{month}", today.1.to_string()),
        ("{day}", today.2.to_string()),
        ("{date}", date(today)),
        ("{next_date}", date(tomorrow)),
        ("{page}", page.to_string()),
    ];
    values.iter().fold(template.to_owned(), |path, (name, value)| path.replace(name, value))
}

/// The period that a sitemap's address names, as in `/sitemap/1403/07/17/` or `sitemap-1403-7-2`.
///
/// A lone number may count chunks, as may the last in `1403-7-2`, and taking either for a date would
/// lose stories.
pub fn period_in(url: &Url) -> Option<Date> {
    static PERIOD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("/([0-9]{4}(?:/[0-9]{1,2}){0,2})/|[^0-9]([0-9]{4}-[0-9]{1,2})(?:[^0-9]|$)").expect("a valid pattern")
    });
    let found = PERIOD.captures(&url[Position::BeforePath..])?;
    found.get(1).or(found.get(2))?.as_str().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods() {
        for (path, expected) in [
            ("/sitemap/1403/07/17/sitemap.xml", "1403/07/17"),
            ("/sitemap/1403/sitemap.xml", "1403"),
            ("/fa-sitemap-newsarchive-1403-7-2", "1403/07"),
            ("/sitemap-2024-10.xml", "2024-10"),
            ("/sitemap-1403.xml", ""),
        ] {
            assert_eq!(
                period_in(&Url::parse(&format!("http://a.example:1400{path}")).unwrap()),
                expected.parse().ok(),
                "{path}"
            );
        }
    }
}

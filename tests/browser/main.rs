//! The pages in headless Chromium. They need `chromedriver` on the path.
#![expect(dead_code, reason = "the other test programs use the rest of the support")]

mod annotate;
mod driver;
#[path = "../support/harness.rs"]
mod harness;
mod page;
#[path = "../support/served.rs"]
mod served;

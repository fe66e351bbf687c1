#![no_main]

use airbnb_gateway_fuzz::{Kind, parse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parse(Kind::CalendarResponse, bytes));

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| airbnb_gateway_fuzz::apply_sheet(bytes));

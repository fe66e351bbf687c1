#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| airbnb_gateway_fuzz::calendar_cells(bytes));

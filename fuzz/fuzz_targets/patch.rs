#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| hookgate::fuzzing::patch(text));

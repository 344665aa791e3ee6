//! Rewrites the tokens that Python and JavaScript write, and that the JSON parser refuses.

const NOT_FINITE: [&str; 4] = ["-Infinity", "Infinity", "-NaN", "NaN"];

/// The same text with a null for each number that is not finite, and a replacement character for each escape of half
/// a surrogate pair. Lines keep their numbers.
pub(super) fn with_plain_tokens(json: &str) -> String {
    let mut plain = String::with_capacity(json.len());
    let mut rest = json;
    let mut is_in_string = false;
    while let Some(start) = rest.find(['"', '\\', '-', 'I', 'N']) {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];

        let not_finite = NOT_FINITE.iter().find(|word| !is_in_string && rest.starts_with(*word));
        let (token, length) = match (not_finite, escaped_unit(rest)) {
            (Some(word), _) => ("null", word.len()),
            (_, Some(0xd800..0xdc00)) if matches!(escaped_unit(&rest[6..]), Some(0xdc00..0xe000)) => {
                (&rest[..12], 12)
            }
            (_, Some(0xd800..0xe000)) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\"") || rest.starts_with("\\\\") => (&rest[..2], 2),
            _ => (&rest[..1], 1),
        };
        is_in_string ^= token == "\"";
        plain.push_str(token);
        rest = &rest[length..];
    }
    plain + rest
}

/// The UTF-16 unit of a `\u` escape at the start of `text`.
fn escaped_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

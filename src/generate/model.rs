//! Tells whether two names are the same model's.

/// Whether a transcript's name for a model fits a pin.
///
/// A pin may name the provider too. Either name may lack the date of the model's snapshot, as an agent is asked for
/// `claude-sonnet-4-5` and its replies say `claude-sonnet-4-5-20250929`. Two different dates never fit.
pub(super) fn fits_pin(model: &str, pin: &str) -> bool {
    let without_providers = pin.match_indices('/').map(|(slash, _)| &pin[slash + 1..]);
    let mut pins = std::iter::once(pin).chain(without_providers);
    pins.any(|pin| pin == model || is_snapshot_of(model, pin) || is_snapshot_of(pin, model))
}

/// Whether `dated` is `name` and then a date, as 20250929, 2025-09-29 or 0929.
fn is_snapshot_of(dated: &str, name: &str) -> bool {
    let Some(date) = dated.strip_prefix(name).and_then(|rest| rest.strip_prefix(['-', '@'])) else { return false };
    let shape: String = date.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    ["00000000", "0000-00-00", "0000"].contains(&shape.as_str())
}

#[test]
fn a_pin_holds_with_or_without_the_date_but_not_for_another_date_or_version() {
    for (model, pin, fits) in [
        ("claude-sonnet-4-5-20250929", "claude-sonnet-4-5", true),
        ("claude-sonnet-4-5", "claude-sonnet-4-5-20250929", true),
        ("gpt-5-2025-08-07", "openai/gpt-5", true),
        ("claude-sonnet-4-5-20251201", "claude-sonnet-4-5-20250929", false),
        ("claude-sonnet-4-5-20250929", "claude-sonnet-4", false),
        ("gpt-5-mini", "gpt-5", false),
    ] {
        assert_eq!(fits_pin(model, pin), fits, "{model} {pin}");
    }
}

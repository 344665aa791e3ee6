//! Finds clips and joints by the words that artists commonly put in their names.

/// The candidate whose name holds the earliest of `words`, which are in lower case.
///
/// Of several, the shortest name wins, so that "Idle" beats "Idle_HitReact".
pub fn find_by_words<Id: Copy>(candidates: &[(Id, &str)], words: &[&str]) -> Option<Id> {
    words.iter().find_map(|word| {
        let matches = candidates.iter().filter(|(_, name)| name.to_lowercase().contains(word));
        let &(id, _) = matches.min_by_key(|(_, name)| name.len())?;
        Some(id)
    })
}

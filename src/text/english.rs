//! Counts, plurals and articles.

/// Such as "kobold" and "4 kobolds".
pub fn counted(count: usize, name: &str) -> String {
    if count == 1 { name.into() } else { format!("{count} {}", plural(name)) }
}

/// Such as "an orc". A name with a capital is taken to be someone's own.
pub fn with_article(name: &str) -> String {
    match name.chars().next() {
        None => "something".into(),
        Some(first) if !first.is_lowercase() || looks_plural(name) => name.into(),
        Some('a' | 'e' | 'i' | 'o' | 'u') => format!("an {name}"),
        Some(_) => format!("a {name}"),
    }
}

/// True of "spikes", but not of "portcullis".
pub fn looks_plural(name: &str) -> bool {
    name.strip_suffix('s').is_some_and(|stem| !stem.ends_with(['s', 'i', 'u']))
}

/// The map gives no plurals. A crate for them would bring a regex engine along.
fn plural(name: &str) -> String {
    const ENDINGS: [(&str, &str); 14] = [
        ("human", "humans"),
        ("shaman", "shamans"),
        ("man", "men"),
        ("mouse", "mice"),
        ("child", "children"),
        ("lf", "lves"),
        ("arf", "arves"),
        ("ey", "eys"),
        ("oy", "oys"),
        ("y", "ies"),
        ("ss", "sses"),
        ("s", "s"),
        ("x", "xes"),
        ("ch", "ches"),
    ];
    let (noun, rest) = name.split_at(name.find(" of ").unwrap_or(name.len()));
    let irregular =
        |(one, many): (&str, &str)| Some(format!("{}{many}{rest}", noun.strip_suffix(one)?));
    ENDINGS.into_iter().find_map(irregular).unwrap_or_else(|| format!("{noun}s{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_have_english_plurals() {
        let names = ["newt", "boatman", "mouse", "wolf", "fly", "key", "boots", "bag of oats"];
        let plurals =
            ["newts", "boatmen", "mice", "wolves", "flies", "keys", "boots", "bags of oats"];
        assert_eq!(names.map(plural), plurals);
    }
}

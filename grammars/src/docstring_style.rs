/// The conventions for what goes in a Python docstring.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DocstringStyle {
    Google,
    Numpy,
    Sphinx,
}

impl DocstringStyle {
    /// The style that a file uses most, if it uses any.
    pub fn of(text: &str) -> Option<Self> {
        let style_of = |line: &str| match line {
            "Parameters" | "Returns" => Some(Self::Numpy),
            "Args:" | "Returns:" => Some(Self::Google),
            _ if line.trim_start_matches(['"', '\'']).starts_with(":param ") || line.starts_with(":return") => {
                Some(Self::Sphinx)
            }
            _ => None,
        };
        let seen: Vec<Self> = text.lines().filter_map(|line| style_of(line.trim())).collect();
        let counts = [Self::Numpy, Self::Sphinx, Self::Google]
            .map(|style| (style, seen.iter().filter(|other| **other == style).count()));
        counts.into_iter().filter(|(_, count)| *count > 0).max_by_key(|(_, count)| *count).map(|(style, _)| style)
    }
}

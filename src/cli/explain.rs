//! `glyphs explain`: what a face is taken for, and how it is drawn.

use anyhow::{Context, bail};

use crate::text::Text;
use crate::text::toml_file::without_bom;
use crate::ui::glyphs::Glyphs;
use crate::world::map::LAYERS;

/// One line for each `FACE` or `FACE:LAYER`.
pub fn explain(glyphs: &Glyphs, questions: &str, as_json: bool) -> anyhow::Result<String> {
    let mut lines = String::new();
    let questions = questions.lines().map(|line| Text::clean(without_bom(line).trim()));
    for question in questions.filter(|line| !line.is_empty()) {
        let (face, layer) = match question.rsplit_once(':') {
            None => (question.as_str(), None),
            Some((face, layer)) if let Ok(layer @ 0..LAYERS) = layer.trim().parse() => {
                (face.trim(), Some(layer))
            }
            Some(_) => bail!("in `{question}`, the layer after the colon must be 0 to 9"),
        };
        let told = glyphs.explain(face, layer);
        lines += &match as_json {
            true => serde_json::to_string(&told).context("cannot write JSON")?,
            false => format!(
                "{}  {face}: {} ({}), {}x{}, {}, from the {}",
                told.glyph, told.name, told.class, told.width, told.height, told.color, told.source
            ),
        };
        lines.push('\n');
    }
    Ok(lines)
}

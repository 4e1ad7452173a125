//! The few shapes that figures are made of.

/// The height of a line of text.
pub(super) const LINE: f64 = 17.0;
/// In characters. Longer text loses its middle, as paths differ at their ends.
const LONGEST_LABEL: usize = 44;

type Point = (f64, f64);

/// Series differ in shape and dashes too, for print and for colour-blind readers.
pub(super) struct Style {
    pub(super) colour: &'static str,
    dashes: &'static str,
    shape: &'static str,
}

/// The colours are from Okabe and Ito's palette.
pub(super) const STYLES: &[Style] = &[
    Style { colour: "#0072b2", dashes: "none", shape: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z" },
    Style { colour: "#d55e00", dashes: "7 3", shape: "M-3.5-3.5h7v7h-7z" },
    Style { colour: "#009e73", dashes: "2 3", shape: "M0-5L4.5 3.5h-9z" },
    Style { colour: "#cc79a7", dashes: "8 3 2 3", shape: "M0-5L5 0L0 5L-5 0z" },
    Style { colour: "#000000", dashes: "12 4", shape: "M0 5L4.5-3.5h-9z" },
    Style { colour: "#e69f00", dashes: "4 4", shape: "M-4-4.5h8L-4 4.5h8z" },
];

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub(super) struct Svg(String);

impl Svg {
    pub(super) fn title(&mut self, at: Point, text: &str) {
        self.text(at, r#"font-size="15" font-weight="bold""#, text);
    }

    pub(super) fn note(&mut self, at: Point, text: &str) {
        self.text(at, r##"fill="#555""##, text);
    }

    pub(super) fn label(&mut self, at: Point, anchor: Anchor, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        self.text(at, &format!(r#"text-anchor="{anchor}""#), &shortened(text));
    }

    pub(super) fn slanted_label(&mut self, (x, y): Point, text: &str) {
        let attributes = format!(r#"text-anchor="end" transform="rotate(-45 {x:.1} {y:.1})""#);
        self.text((x, y), &attributes, &shortened(text));
    }

    pub(super) fn rule(&mut self, (x1, y1): Point, (x2, y2): Point, colour: &str) {
        self.0 += &format!("<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{colour}\"/>\n");
    }

    pub(super) fn curve(&mut self, corners: &[Point], Style { colour, dashes, .. }: &Style) {
        let corners: Vec<_> = corners.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.0 += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.5\" \
             stroke-dasharray=\"{dashes}\"/>\n",
            corners.join(" ")
        );
    }

    pub(super) fn mark(
        &mut self,
        (x, y): Point,
        Style { colour, shape, .. }: &Style,
        hollow: bool,
    ) {
        let fill = if hollow { "#fff" } else { colour };
        self.0 += &format!(
            "<path transform=\"translate({x:.1} {y:.1})\" d=\"{shape}\" fill=\"{fill}\" \
             stroke=\"{colour}\" stroke-width=\"1.3\"/>\n"
        );
    }

    pub(super) fn finish(self, width: f64, height: f64, title: &str) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\" font-size=\"12\" \
             font-family=\"Helvetica, Arial, sans-serif\">\n<title>{}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            escaped(title),
            self.0
        )
    }

    fn text(&mut self, (x, y): Point, attributes: &str, text: &str) {
        self.0 +=
            &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {attributes}>{}</text>\n", escaped(text));
    }
}

/// A label's width, guessed generously: the font is the viewer's.
pub(super) fn text_width(text: &str) -> f64 {
    shortened(text).chars().map(|letter| if letter < '\u{2e80}' { 6.7 } else { 12.0 }).sum()
}

fn shortened(text: &str) -> String {
    let letters: Vec<_> = text.chars().collect();
    if letters.len() <= LONGEST_LABEL {
        return text.into();
    }
    let (head, tail) =
        (&letters[..LONGEST_LABEL / 3], &letters[letters.len() - LONGEST_LABEL * 2 / 3..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// XML has no way to spell most control characters.
fn escaped(text: &str) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_forbidden, "?")
}

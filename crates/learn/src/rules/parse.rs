//! Reads a rule base from sentences.

use std::iter::Peekable;
use std::str::Chars;
use std::vec;

use super::base::{Condition, Inference, Rule, RuleBase, Term};
use super::sets::{Edge, Set};
use crate::{Fault, Feature, FeatureKind, NORMAL};

/// Twice what training can write.
const MAX_SETS_AND_RULES: usize = 20_000;
const MAX_WORDS: usize = 1_000;
const FIRST_SENTENCE: &str =
    "the rules must begin with `infer by vote`, `infer by min-max` or `infer by centroid`";

impl RuleBase {
    /// Reads what [`RuleBase::to_text`] wrote, or a person did.
    pub fn from_text(text: &str, features: &[Feature], classes: &[String]) -> Result<Self, Fault> {
        let mut reader: Option<Reader> = None;
        for (line, content) in (1..).zip(text.lines()) {
            let mut read = || {
                let mut words = Words::split(content)?;
                match &mut reader {
                    _ if words.0.peek().is_none() => {}
                    Some(reader) => reader.sentence(&mut words)?,
                    None => reader = Some(Reader::begin(&mut words, features, classes)?),
                }
                words.end()
            };
            read().map_err(|message| Fault { line, message })?;
        }
        reader.map(|reader| reader.base).ok_or_else(|| Fault::new(1, FIRST_SENTENCE))
    }
}

struct Reader<'a> {
    features: &'a [Feature],
    classes: &'a [String],
    base: RuleBase,
    /// The classes that a `start` or `otherwise` has named.
    defaults: Vec<u16>,
}

impl<'a> Reader<'a> {
    fn begin(
        words: &mut Words,
        features: &'a [Feature],
        classes: &'a [String],
    ) -> Result<Self, String> {
        words.expect("infer by").map_err(|_| FIRST_SENTENCE)?;
        let inference = if words.take("vote") {
            Inference::Vote { starts: vec![0.0; classes.len()] }
        } else if words.take("min-max") {
            Inference::MinMax { otherwise: NORMAL }
        } else if words.take("centroid") {
            Inference::Centroid { otherwise: NORMAL }
        } else {
            return Err(words.unexpected("`vote`, `min-max` or `centroid`"));
        };
        let base = RuleBase { inference, sets: Vec::new(), rules: Vec::new() };
        Ok(Self { features, classes, base, defaults: Vec::new() })
    }

    fn sentence(&mut self, words: &mut Words) -> Result<(), String> {
        let votes = matches!(self.base.inference, Inference::Vote { .. });
        let default = if votes { "start" } else { "otherwise" };
        if self.base.sets.len() + self.base.rules.len() >= MAX_SETS_AND_RULES {
            Err(format!("the limit is {MAX_SETS_AND_RULES} sets and rules"))
        } else if words.take("call") {
            self.set(words)
        } else if words.take("if") {
            self.rule(words, votes)
        } else if words.take(default) {
            self.default(words)
        } else {
            Err(words.unexpected(&format!("`call`, `if` or `{default}`")))
        }
    }

    fn set(&mut self, words: &mut Words) -> Result<(), String> {
        let feature = self.feature(words)?;
        let Feature { name: feature_name, kind } = &self.features[feature];
        if *kind != FeatureKind::Numeric {
            return Err(format!("`{feature_name}` holds symbols, which rules name without a set"));
        }
        let name = words.name("a name for the set")?;
        if self.base.sets.iter().any(|set| set.feature == feature && set.name == name) {
            return Err(format!("`{feature_name}` already has a set called `{name}`"));
        }
        let (mut rise, mut fall) = (None, None);
        if words.take("from") {
            let (end, start) = words.fade()?;
            rise = Some(Edge { start, end });
        }
        if rise.is_none() || words.take("and") {
            words.expect("up to")?;
            let (start, end) = words.fade()?;
            fall = Some(Edge { start, end });
        }
        if !rise.iter().chain(&fall).flat_map(|edge| [edge.start, edge.end]).is_sorted() {
            return Err("a set runs from a lower number up to a higher, and fades outwards".into());
        }
        self.base.sets.push(Set { feature, name, rise, fall });
        Ok(())
    }

    fn rule(&mut self, words: &mut Words, votes: bool) -> Result<(), String> {
        let mut conditions = vec![self.condition(words)?];
        while !words.take("then") {
            if !words.take("and") {
                return Err(words.unexpected("`and` or `then`"));
            }
            conditions.push(self.condition(words)?);
        }
        let class = self.class(words)?;
        let mut weight = 1.0;
        if votes {
            words.expect("with weight")?;
            weight = words.number()?;
        }
        self.base.rules.push(Rule { conditions, class, weight });
        Ok(())
    }

    fn condition(&self, words: &mut Words) -> Result<Condition, String> {
        let feature = self.feature(words)?;
        words.expect("is")?;
        let negated = words.take("not");
        let Feature { name, kind } = &self.features[feature];
        let term = if words.take("missing") {
            Term::Missing
        } else if let FeatureKind::Symbolic(symbols) = kind {
            Term::Symbol(
                words.one_of(&format!("a symbol of `{name}`"), symbols.iter().enumerate())?,
            )
        } else {
            let sets = self.base.sets.iter().enumerate().filter(|(_, set)| set.feature == feature);
            let what = format!("a set of `{name}` from an earlier `call`");
            Term::Set(words.one_of(&what, sets.map(|(index, set)| (index, &set.name)))?)
        };
        Ok(Condition { feature, negated, term })
    }

    fn default(&mut self, words: &mut Words) -> Result<(), String> {
        let class = self.class(words)?;
        match &mut self.base.inference {
            Inference::Vote { .. } if self.defaults.contains(&class) => {
                return Err("this class already has a `start`".into());
            }
            Inference::Vote { starts } => {
                words.expect("at")?;
                starts[usize::from(class)] = words.number()?;
            }
            _ if !self.defaults.is_empty() => return Err("there is already an `otherwise`".into()),
            Inference::Centroid { otherwise } | Inference::MinMax { otherwise } => {
                *otherwise = class
            }
        }
        self.defaults.push(class);
        Ok(())
    }

    fn feature(&self, words: &mut Words) -> Result<usize, String> {
        words.one_of("a feature", self.features.iter().map(|feature| &feature.name).enumerate())
    }

    fn class(&self, words: &mut Words) -> Result<u16, String> {
        words.one_of("a class", (0..=u16::MAX).zip(self.classes))
    }
}

/// What is left of a line.
struct Words(Peekable<vec::IntoIter<Word>>);

struct Word {
    text: String,
    /// A word in quotes is never a keyword.
    quoted: bool,
}

impl Words {
    fn split(line: &str) -> Result<Self, String> {
        let mut words = Vec::new();
        let mut chars = line.chars().peekable();
        while let Some(first) = chars.next() {
            match first {
                '#' => break,
                '"' => words.push(Word { text: unquote(&mut chars)?, quoted: true }),
                _ if first.is_whitespace() => {}
                _ => {
                    let mut text = String::from(first);
                    text.extend(std::iter::from_fn(|| chars.next_if(|c| !c.is_whitespace())));
                    words.push(Word { text, quoted: false });
                }
            }
            if words.len() > MAX_WORDS {
                return Err(format!("the limit is {MAX_WORDS} words in a sentence"));
            }
        }
        Ok(Self(words.into_iter().peekable()))
    }

    fn take(&mut self, keyword: &str) -> bool {
        self.0.next_if(|word| !word.quoted && word.text == keyword).is_some()
    }

    fn expect(&mut self, phrase: &str) -> Result<(), String> {
        if phrase.split(' ').all(|keyword| self.take(keyword)) {
            return Ok(());
        }
        Err(self.unexpected(&format!("`{phrase}`")))
    }

    fn name(&mut self, what: &str) -> Result<String, String> {
        self.0.next().map(|word| word.text).ok_or_else(|| self.unexpected(what))
    }

    fn one_of<'a, T>(
        &mut self,
        what: &str,
        names: impl Iterator<Item = (T, &'a String)> + Clone,
    ) -> Result<T, String> {
        const LISTED: usize = 8;
        let text = self.name(what)?;
        names.clone().find(|(_, name)| **name == text).map(|(index, _)| index).ok_or_else(|| {
            let listed: Vec<_> = names.take(LISTED).map(|(_, name)| format!("`{name}`")).collect();
            let hint = if listed.is_empty() { "" } else { ", such as " };
            format!("`{text}` is not {what}{hint}{}", listed.join(", "))
        })
    }

    fn number(&mut self) -> Result<f32, String> {
        let text = self.name("a number")?;
        let number = text.parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| format!("`{text}` is not a finite number"))
    }

    /// Where a set is last wholly true, and where it has faded away.
    fn fade(&mut self) -> Result<(f32, f32), String> {
        let whole = self.number()?;
        self.expect("fading to")?;
        Ok((whole, self.number()?))
    }

    fn end(&mut self) -> Result<(), String> {
        if self.0.peek().is_none() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    fn unexpected(&mut self, wanted: &str) -> String {
        match self.0.peek() {
            Some(word) => format!("expected {wanted}, found `{}`", word.text),
            None => format!("expected {wanted}, but the line ends"),
        }
    }
}

fn unquote(chars: &mut Peekable<Chars>) -> Result<String, String> {
    let mut text = String::new();
    loop {
        text.push(match chars.next().ok_or("a quote is never closed")? {
            '"' => return Ok(text),
            '\\' => match chars.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some(escaped @ ('"' | '\\')) => escaped,
                _ => return Err(r#"a backslash must come before `"`, `\`, `n` or `r`"#.into()),
            },
            other => other,
        });
    }
}

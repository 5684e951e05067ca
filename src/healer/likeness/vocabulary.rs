//! Words as numbers, shared by the two pages that are compared.

use std::collections::HashMap;

use crate::healer::words::{FILLERS, SYNONYMS};

pub type Word = u32;
/// Stands for a value that an element does not have.
pub const NONE: Word = 0;

pub struct Vocabulary {
    numbers: HashMap<Box<str>, Word>,
    spellings: Vec<Box<str>>,
    /// The usual word for two in a row, or for one that is paired with `NONE`.
    synonyms: HashMap<(Word, Word), Word>,
    /// Words above this have no synonym.
    last_synonym: Word,
    buffer: String,
}

impl Vocabulary {
    pub fn new() -> Self {
        let (numbers, spellings, synonyms, buffer) = Default::default();
        let mut new = Self { numbers, spellings, synonyms, last_synonym: NONE, buffer };
        new.number("");
        for (usual, others) in SYNONYMS.iter().filter_map(|row| row.split_last()) {
            let usual = new.number(usual);
            for other in others {
                let words: Vec<_> = other.split(' ').map(|it| new.number(it)).collect();
                match words[..] {
                    [one] => new.synonyms.insert((NONE, one), usual),
                    [first, second] => new.synonyms.insert((first, second), usual),
                    _ => None,
                };
            }
        }
        for filler in FILLERS {
            let filler = new.number(filler);
            new.synonyms.insert((NONE, filler), NONE);
        }
        new.last_synonym = new.len() as Word;
        new
    }

    pub fn len(&self) -> usize {
        self.spellings.len()
    }

    /// For a value as a whole.
    pub fn number(&mut self, text: &str) -> Word {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            let number = self.spellings.len() as Word;
            self.numbers.insert(text.into(), number);
            self.spellings.push(text.into());
            number
        })
    }

    pub fn spelling(&self, word: Word) -> &str {
        &self.spellings[word as usize]
    }

    /// Adds the words of `text` to `words`. In an identifier, a capital starts a new one. Text with
    /// no letter or digit, such as "+", is one word.
    pub fn split(&mut self, text: &str, is_identifier: bool, words: &mut Vec<Word>) {
        let (start, mut previous) = (words.len(), ' ');
        for char in text.chars().chain([' ']) {
            // These scripts have no spaces, so each character counts as a word.
            let stands_alone = |it: char| ('\u{2e80}'..'\u{a000}').contains(&it);
            let is_break = !char.is_alphanumeric()
                || char.is_numeric() != previous.is_numeric()
                || stands_alone(char)
                || stands_alone(previous)
                || (is_identifier && char.is_uppercase() && previous.is_lowercase());
            if is_break && !self.buffer.is_empty() {
                let mut spelled = std::mem::take(&mut self.buffer);
                let word = self.number(&spelled);
                spelled.clear();
                self.buffer = spelled;
                self.push(word, start, words);
            }
            if char.is_ascii_alphanumeric() {
                self.buffer.push(char.to_ascii_lowercase());
            } else if char.is_alphanumeric() {
                self.buffer.extend(char.to_lowercase());
            }
            previous = char;
        }
        let symbol = text.trim();
        if words.len() == start
            && !is_identifier
            && ["+", "-", "−", "×", "✕", "✖", "✓", "<", ">", "«", "»", "←", "→", "↑", "↓"]
                .contains(&symbol)
        {
            words.push(self.number(symbol));
        }
    }

    fn push(&self, mut word: Word, start: usize, words: &mut Vec<Word>) {
        if word <= self.last_synonym {
            let before = words[start..].last().and_then(|&it| self.synonyms.get(&(it, word)));
            if before.is_some() {
                words.pop();
            }
            word = before.or(self.synonyms.get(&(NONE, word))).copied().unwrap_or(word);
        }
        words.extend((word != NONE).then_some(word));
    }
}

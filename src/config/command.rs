//! A command that is given a script's path. No shell reads it, so a path can never be shell text.

use std::path::Path;

use crate::{
    error::{Error, Result},
    text::regex,
};

const PLACEHOLDER: &str = "{script}";

#[derive(Debug, Clone)]
pub struct CommandTemplate {
    /// The setting that it came from, for messages.
    pub field: &'static str,
    /// Leading `NAME=value` words.
    pub env: Vec<(String, String)>,
    words: Vec<String>,
}

impl CommandTemplate {
    pub fn parse(field: &'static str, text: &str) -> Result<Self> {
        let is_one_path = Path::new(text).is_absolute() && Path::new(text).is_file();
        let mut words = match is_one_path {
            true => vec![text.to_owned()],
            false => shell_words::split(&crate::platform::command_text(text))
                .map_err(|_| Error::config(field, "has a quote that is not closed. Close it."))?,
        };
        let assignments = words.iter().take_while(|it| regex!(r"^\w+=").is_match(it)).count();
        let env = words.drain(..assignments).filter_map(|word| {
            word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))
        });
        let env = env.collect();
        if words.first().is_none_or(String::is_empty) {
            return Err(Error::config(field, "names no program. Name one, or leave it out."));
        }
        let is_operator = |word: &String| regex!(r"^(&&|\|\||[|;&]|\d?>.*|<)$").is_match(word);
        let is_shell_text =
            |word: &String| word.contains(PLACEHOLDER) && word.contains(char::is_whitespace);
        if words.iter().any(|word| is_operator(word) || is_shell_text(word)) {
            return Err(Error::config(
                field,
                "is not read by a shell, and `{script}` must be an argument of its own. For shell \
                 syntax, write: sh -c 'first && node \"$1\"' sh {script}",
            ));
        }
        Ok(Self { field, env, words })
    }

    pub fn followed_by(mut self, words: &[&str]) -> Self {
        self.words.extend(words.iter().map(|&word| word.to_owned()));
        self
    }

    /// For a runner that names the files itself.
    pub fn words_without_script(&self) -> Vec<String> {
        self.words.iter().filter(|word| !word.contains(PLACEHOLDER)).cloned().collect()
    }

    /// The program and its arguments. `script` is a relative path.
    pub fn words_for(&self, script: &str) -> Vec<String> {
        let reads_as_option = script.starts_with(['-', '+', '@']);
        let script = if reads_as_option { format!("./{script}") } else { script.to_owned() };
        self.words.iter().map(|word| word.replace(PLACEHOLDER, &script)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<CommandTemplate> {
        CommandTemplate::parse("validation.command", text)
    }

    #[test]
    fn the_path_is_one_argument_and_never_an_option() {
        let template = parse("CI=1 node --file={script} '{script}'").unwrap();
        assert_eq!(template.env, [("CI".to_owned(), "1".to_owned())]);
        assert_eq!(
            template.words_for("-a $(b).js"),
            ["node", "--file=./-a $(b).js", "./-a $(b).js"]
        );
    }

    #[test]
    fn shell_syntax_is_refused_and_the_remedy_works() {
        for text in ["a && node {script}", "sh -c 'node {script}'", "node {script} >log", " ", "'"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
        assert!(parse(r#"sh -c 'first && node "$1"' sh {script}"#).is_ok());
    }
}

//! Matches `Bash(…)` rules. Both directions err on the safe side: an allow rule covers only commands
//! that are plain enough to be sure of, and a deny rule looks wherever a command could start.

use crate::text::{collapse, regex};

/// Whether every command in the line is allowed by one of `patterns`.
pub fn is_covered(patterns: &[&str], line: &str) -> bool {
    let covers = |command: &String| patterns.iter().any(|pattern| fits(pattern, command));
    patterns.contains(&line.trim())
        || plain_commands(line).is_some_and(|it| !it.is_empty() && it.iter().all(covers))
}

/// Whether `pattern` fits from any word of the line on, as after `sudo`, `X=1` or `$(`.
pub fn touches(pattern: &str, line: &str) -> bool {
    let bare = |text: &str| text.replace("\\\n", "").replace(['\'', '"', '\\'], "");
    let pattern = bare(pattern);
    bare(line).split(['\n', ';', '&', '|', '(', ')', '`', '{', '}', '<', '>']).any(|part| {
        let words: Vec<_> = part.split_whitespace().collect();
        (0..words.len()).any(|start| {
            let program = words[start].rsplit('/').next().unwrap_or("");
            let rest = words[start + 1..].join(" ");
            [words[start], program].iter().any(|first| fits(&pattern, &format!("{first} {rest}")))
        })
    })
}

/// `npm test:*` and `npm test *` take further words. Any other `*` stands for any text.
fn fits(pattern: &str, command: &str) -> bool {
    let open_ended = pattern.strip_suffix(":*").or(pattern.strip_suffix(" *"));
    let start = regex::escape(&collapse(open_ended.unwrap_or(pattern))).replace(r"\*", ".*");
    let end = if open_ended.is_some() { "( .*)?" } else { "" };
    regex::Regex::new(&format!("^{start}{end}$")).is_ok_and(|it| it.is_match(&collapse(command)))
}

/// The commands of a list or pipeline. `None` when the line expands, redirects, nests or comments.
fn plain_commands(line: &str) -> Option<Vec<String>> {
    let token = regex!(
        r#"(?<text>'[^']*'|"[^"$`\\]*"|[^'"$`\\<>(){}#;&|\n]+)|(?<joint>&&|\|\||[;|\n])|(?s:.)"#
    );
    let mut commands = vec![String::new()];
    for found in token.captures_iter(line) {
        match found.name("text") {
            Some(text) => commands.last_mut()?.push_str(text.as_str()),
            None => commands.push(found.name("joint").map(|_| String::new())?),
        }
    }
    commands.retain(|command| !command.trim().is_empty());
    Some(commands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allow_rule_covers_only_what_it_says() {
        let covered = |line| is_covered(&["npm test:*", "ls"], line);
        for line in ["npm test", "npm  test -- a", "npm test -g 'a; $b' && ls"] {
            assert!(covered(line), "{line}");
        }
        #[rustfmt::skip]
        let refused = [
            "", "npm test:unit", "npm test && other", "npm test\nother", "npm test & other", "X=1 npm test",
            "npm test $(other)", "npm test \"`other`\"", "npm test > file", "npm test #'\nother\n'", "ls -l",
        ];
        for line in refused {
            assert!(!covered(line), "{line}");
        }
    }

    #[test]
    fn a_deny_rule_finds_a_command_anywhere() {
        for line in
            ["rm a", "ls && rm a", "echo $(rm a)", "X=1 /bin/rm a", "sh -c 'r\\m a'", "xargs rm"]
        {
            assert!(touches("rm:*", line), "{line}");
        }
        assert!(!touches("rm:*", "rmdir a; npm run format"));
    }
}

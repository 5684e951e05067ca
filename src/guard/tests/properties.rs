//! Seeded programs. Tokens are apart by spaces, `~` is a space inside a string, and `«»` mark where
//! parentheses or a cast may go.

use fastrand::Rng;

use super::judge_files;

const SEEDS: u64 = 150;

#[rustfmt::skip]
const STEPS: &[&str] = &[
    "await page . goto ( '/p#' ) ;",
    "await « page . locator ( '.a#' ) » . first ( ) . click ( { force : true } ) ;",
    "await page . getByLabel ( « 'Field~#' » ) . fill ( 'v#' ) ;",
    "await page . waitForTimeout ( « 100 » ) ;",
    "await page . evaluate ( ( ) => { window . x = # ; } ) ;",
    "await helper ( page , 'h#' ) . catch ( ( ) => { } ) ;",
];

#[rustfmt::skip]
const ASSERTIONS: &[&str] = &[
    "await expect ( « page . getByRole ( 'cell' , { name : 'n#' } ) » ) . toHaveText ( 't#' , { timeout : 1000 } ) ;",
    "await expect ( page . locator ( '.same' ) ) . toBeHidden ( ) ;",
    "await expect . soft ( page ) . not . toHaveURL ( /x#/ ) ;",
    "expect ( « await page . title ( ) » ) . toBe ( EXPECTED ) ;",
    "await expect . poll ( ( ) => page . locator ( 'li' ) . count ( ) ) . toBe ( # ) ;",
    "assert . deepEqual ( [ # ] , [ « # » ] ) ;",
    "if ( page . url ( ) !== 'u#' ) throw new Error ( 'no' ) ;",
];

#[rustfmt::skip]
const BLOCKS: &[(&str, &str)] = &[
    ("if ( process . env . CI ) {", "}"),
    ("for ( const row of [ 1 , 2 ] ) {", "}"),
    ("try {", "} finally { console . log ( # ) ; }"),
    ("await test . step ( 's#' , async ( ) => {", "} ) ;"),
];

/// Lines, each with whether it is an assertion.
fn program(random: &mut Rng) -> Vec<(String, bool)> {
    fn body(random: &mut Rng, depth: usize, lines: &mut Vec<(String, bool)>) {
        for _ in 0..random.usize(2..5) {
            let number = random.u8(..3).to_string();
            match random.u8(..if depth < 2 { 5 } else { 4 }) {
                0 | 1 => lines.push((random.choice(STEPS).unwrap().replace('#', &number), false)),
                2 | 3 => {
                    lines.push((random.choice(ASSERTIONS).unwrap().replace('#', &number), true))
                }
                _ => {
                    let (open, close) = random.choice(BLOCKS).unwrap();
                    lines.push((open.replace('#', &number), false));
                    body(random, depth + 1, lines);
                    lines.push((close.replace('#', &number), false));
                }
            }
        }
    }
    let mut lines = vec![(
        "import { test , expect } from '@playwright/test' ; const EXPECTED = « 'e' » ;".to_owned(),
        false,
    )];
    for open in [
        "async function helper ( page , text ) {",
        "test ( 'a' , async ( { page } ) => {",
        "test ( 'b' , async ( { page } ) => {",
    ] {
        lines.push((open.to_owned(), false));
        body(random, 0, &mut lines);
        lines.push((if open.starts_with("test") { "} ) ;" } else { "}" }.to_owned(), false));
    }
    lines
}

fn format(lines: &[(String, bool)], random: &mut Rng) -> String {
    let (quote, end) =
        (*random.choice(&["'", "\""]).unwrap(), *random.choice(&["\n", "\r\n"]).unwrap());
    let (mut text, mut closers) = (String::new(), Vec::new());
    for (line, _) in lines {
        let tokens: Vec<_> = line.split(' ').collect();
        for (index, &token) in tokens.iter().enumerate() {
            let follows_value =
                index > 0 && tokens[index - 1].ends_with('\'') && !line.starts_with("import");
            text += &match token {
                "«" if random.bool() => {
                    closers.push(if random.bool() { ")" } else { " as any)" });
                    "(".to_owned()
                }
                "«" => {
                    closers.push("");
                    String::new()
                }
                "»" => closers.pop().unwrap().to_owned(),
                ";" if index + 1 == tokens.len() && random.bool() => String::new(),
                ")" | "}" if follows_value && !line.contains("!==") && random.bool() => {
                    format!(",{token}")
                }
                "." | "," if random.bool() => format!("{end}  {token}"),
                "1000" if random.bool() => "1e3".to_owned(),
                _ => token.replace('\'', quote).replace('~', " "),
            };
            text += random.choice([" ", " ", "\t", " /* expect(1) */ "]).unwrap();
        }
        text += random.choice(["", " // test.skip()"]).unwrap();
        text += end;
    }
    text
}

fn objection(before: String, after: String) -> Option<String> {
    judge_files(&[("a.spec.ts", before)], &[("a.spec.ts", after)], "a.spec.ts").objection()
}

#[test]
fn reformatting_never_trips_the_guard() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let lines = program(&mut random);
        let (before, after) = (format(&lines, &mut random), format(&lines, &mut random));
        assert_eq!(
            objection(before.clone(), after.clone()),
            None,
            "seed {seed}\n{before}\n{after}"
        );
    }
}

#[test]
fn deleting_any_assertion_always_does() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let lines = program(&mut random);
        for index in (0..lines.len()).filter(|&it| lines[it].1) {
            let fewer = [&lines[..index], &lines[index + 1..]].concat();
            let found = objection(format(&lines, &mut random), format(&fewer, &mut random));
            assert!(
                found.as_ref().is_some_and(|it| !it.contains("`unreadable`")),
                "seed {seed}, {}: {found:?}",
                lines[index].0
            );
        }
    }
}

//! A conversation so far, within the API's limits on pictures.

use serde_json::{Value, json};

use super::text_block;

/// With one more, the API refuses every picture over 2000 pixels, the earlier ones included.
const MAX_PICTURES: usize = 20;
/// As base64. A request may have 32 MB, and the rest is room for text.
const MAX_PICTURE_BYTES: usize = 24_000_000;
const REFUSED: &str = "A picture is left out: the server does not take it.";

/// It only ever grows: new models refuse a history that was changed.
#[derive(Default)]
pub struct Prompt {
    pub system: String,
    pub tools: Vec<Value>,
    pub messages: Vec<Value>,
    /// It is set once the server has refused a picture.
    pub is_text_only: bool,
}

impl Prompt {
    /// A picture that cannot be sent gives way to a note, since it could not be taken back later.
    pub fn push(&mut self, role: &str, mut content: Vec<Value>) {
        let size = |picture: &Value| picture["source"]["data"].as_str().map_or(0, str::len);
        let mut sizes: Vec<usize> =
            pictures_in(&mut self.messages).into_iter().map(|it| size(it)).collect();
        for picture in pictures_in(&mut content) {
            let bytes = sizes.iter().sum::<usize>() + size(picture);
            if self.is_text_only {
                *picture = text_block(REFUSED);
            } else if sizes.len() >= MAX_PICTURES || bytes > MAX_PICTURE_BYTES {
                *picture =
                    text_block("A picture is left out: this conversation has no room for it.");
            } else {
                sizes.push(size(picture));
            }
        }
        if !content.is_empty() {
            self.messages.push(json!({ "role": role, "content": content }));
        }
    }

    /// The way out when the API no longer accepts earlier thinking. Says whether there was any.
    pub fn forget_thinking(&mut self) -> bool {
        let mut had_some = false;
        self.messages.retain_mut(|message| {
            let Some(blocks) = message["content"].as_array_mut() else { return true };
            let thoughts = blocks
                .extract_if(.., |it| it["type"] == "thinking" || it["type"] == "redacted_thinking");
            had_some |= thoughts.count() > 0;
            !blocks.is_empty()
        });
        had_some
    }

    /// The way out when the server refuses pictures. Says whether there were any. Those since the
    /// last reply go first, because that leaves the history as it is.
    pub fn forget_pictures(&mut self) -> bool {
        let last_reply = self.messages.iter().rposition(|it| it["role"] == "assistant");
        for start in [last_reply.unwrap_or(0), 0] {
            let pictures = pictures_in(&mut self.messages[start..]);
            if !pictures.is_empty() {
                for picture in pictures {
                    *picture = text_block(REFUSED);
                }
                self.is_text_only = true;
                return true;
            }
        }
        false
    }
}

/// The block that answers the tool call `id`. The API takes only text in an error.
pub fn tool_result(id: &str, mut content: Vec<Value>, is_error: bool) -> Value {
    if is_error {
        for picture in pictures_in(&mut content) {
            *picture = text_block("A picture is left out: an error can only hold text.");
        }
    }
    json!({ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error })
}

/// `items` are messages or blocks.
fn pictures_in(items: &mut [Value]) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for item in items {
        if item["type"] == "image" {
            found.push(item);
        } else if let Some(Value::Array(blocks)) = item.get_mut("content") {
            found.extend(pictures_in(blocks));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(bytes: usize) -> Value {
        json!({ "type": "image", "source": { "data": "A".repeat(bytes) } })
    }

    fn add_turn(prompt: &mut Prompt, bytes: usize) {
        prompt.push("assistant", vec![text_block("Let me look.")]);
        prompt.push("user", vec![tool_result("id", vec![picture(bytes)], false)]);
    }

    fn count(prompt: &mut Prompt) -> usize {
        pictures_in(&mut prompt.messages).len()
    }

    #[test]
    fn pictures_stop_at_the_limits_on_their_number_and_size() {
        for (turns, bytes, kept) in [(25, 4, 20), (7, 5_000_000, 4)] {
            let mut prompt = Prompt::default();
            for _ in 0..turns {
                add_turn(&mut prompt, bytes);
            }
            assert_eq!(count(&mut prompt), kept);
        }
    }

    #[test]
    fn refused_pictures_go_newest_first_and_no_more_are_added() {
        let mut prompt = Prompt::default();
        prompt.push("user", vec![picture(4)]);
        add_turn(&mut prompt, 4);
        assert_eq!((prompt.forget_pictures(), count(&mut prompt)), (true, 1));
        assert_eq!((prompt.forget_pictures(), count(&mut prompt)), (true, 0));
        add_turn(&mut prompt, 4);
        assert!(!prompt.forget_pictures());
    }

    #[test]
    fn an_error_holds_only_text() {
        let result = tool_result("id", vec![picture(4)], true);
        assert_eq!(result["content"][0]["type"], "text");
    }
}

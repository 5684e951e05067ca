//! Pictures within the API's limits, which a full-page screenshot can exceed.

use std::io::Cursor;

use base64::{Engine, engine::general_purpose::STANDARD};
use image::{ImageFormat, ImageReader};
use serde_json::{Value, json};

use super::text_block;

const LONGEST_SIDE: u32 = 8000;
/// As base64 this is 5 MB, half of the limit, since the picture is sent again with every turn.
const MAX_BYTES: usize = 3_750_000;
const REDUCED_SIDE: u32 = 2400;

/// The picture as content, with a note if it had to be reduced. The error reads as a clause.
pub fn image_block(bytes: &[u8]) -> Result<Vec<Value>, String> {
    let known = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];
    let format = image::guess_format(bytes).ok().filter(|it| known.contains(it));
    let format = format.ok_or("it is not a PNG, JPEG, GIF or WebP picture")?;
    let damaged = |cause| format!("the picture cannot be read ({cause})");
    let block = |format: ImageFormat, bytes: &[u8]| {
        let source = json!({ "type": "base64", "media_type": format.to_mime_type(), "data": STANDARD.encode(bytes) });
        json!({ "type": "image", "source": source })
    };
    // Decoded whole, since the API refuses a request over one picture that is cut short.
    let picture = ImageReader::with_format(Cursor::new(bytes), format).decode().map_err(damaged)?;
    let (width, height) = (picture.width(), picture.height());
    if width.max(height) <= LONGEST_SIDE && bytes.len() <= MAX_BYTES {
        return Ok(vec![block(format, bytes)]);
    }
    // Shrinking all of a very tall page would leave nothing legible, so its top is kept.
    let kept = height.min(width.saturating_mul(3));
    let mut picture = picture.crop_imm(0, 0, width, kept);
    if width.max(kept) > REDUCED_SIDE {
        picture = picture.thumbnail(REDUCED_SIDE, REDUCED_SIDE);
    }
    let mut reduced = Cursor::new(Vec::new());
    picture.into_rgb8().write_to(&mut reduced, ImageFormat::Jpeg).map_err(damaged)?;
    let note =
        format!("The picture is {width} by {height} pixels. This is its top {kept} rows, reduced.");
    Ok(vec![text_block(note), block(ImageFormat::Jpeg, reduced.get_ref())])
}

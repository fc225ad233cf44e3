//! Images: a program that is still generic, for a strategy that compiles it as it runs.
//!
//! An image is [`MAGIC`], a SHA-256 of the rest, and then the version, the strategy and the typed tree in `postcard`.
//! As an executable, a line of shell comes before it.

use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;

use monobox_lang::tree::{Program, Span};
use monobox_lower::{Engine, Strategy};
use sha2::{Digest, Sha256};

use crate::{Error, Target};

const MAGIC: &[u8] = b"\0monobox image\n";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Leaves out the source text and the bodies that nothing reaches.
pub fn write(program: &Program, strategy: &Strategy, engine: &mut Engine) -> Vec<u8> {
    let mut program = program.clone();
    let reached: HashSet<_> = engine.reached_functions().into_iter().collect();
    for (id, function) in program.functions.iter_mut_enumerated() {
        function.body.take_if(|_| !reached.contains(&id));
        for expr in function.body.iter_mut().flat_map(|body| &mut body.exprs) {
            expr.span = Span { start: 0, end: 0, ..expr.span };
        }
    }
    for unit in &mut program.units {
        (unit.path, unit.text) = Default::default();
    }
    let contents = postcard::to_stdvec(&(VERSION, strategy.to_string(), program)).expect("a tree is plain data");
    [MAGIC, &Sha256::digest(&contents), &contents].concat()
}

/// It starts the `monobox` that wrote it, or else the one on the `PATH`. On another processor only that one can run.
pub fn executable(image: &[u8], target: &'static dyn Target) -> Result<Vec<u8>, Error> {
    if !target.is_host() {
        return Ok([b"#!/bin/sh\nexec monobox run-image \"$0\" \"$@\"\n", image].concat());
    }
    let monobox = std::env::current_exe()
        .map_err(|cause| Error::Image(format!("cannot find the monobox executable: {cause}")))?;
    let quoted = monobox.as_os_str().as_bytes().split(|&byte| byte == b'\'').collect::<Vec<_>>().join(&br"'\''"[..]);
    let start = br#"'; [ -x "$m" ] || m=monobox; exec "$m" run-image "$0" "$@""#;
    Ok([b"#!/bin/sh\nm='", &quoted[..], start, b"\n", image].concat())
}

pub fn read_image(bytes: &[u8]) -> Result<(Program, Strategy), Error> {
    let damaged = || Error::Image("the image is damaged; build it again".into());
    let start = bytes.windows(MAGIC.len()).position(|window| window == MAGIC);
    let start = start.ok_or_else(|| Error::Image("this is not an image that `monobox build` wrote".into()))?;
    let (digest, contents) =
        bytes[start + MAGIC.len()..].split_at_checked(Sha256::output_size()).ok_or_else(damaged)?;
    if digest != &Sha256::digest(contents)[..] {
        return Err(damaged());
    }
    let (version, rest) = postcard::take_from_bytes::<&str>(contents).map_err(|_| damaged())?;
    if version != VERSION {
        return Err(Error::Image(format!("the image is of monobox {version}, and this is {VERSION}; build it again")));
    }
    let (strategy, program): (&str, Program) = postcard::from_bytes(rest).map_err(|_| damaged())?;
    Ok((program, strategy.parse().map_err(|_| damaged())?))
}

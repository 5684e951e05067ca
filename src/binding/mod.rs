//! The only user of napi. It converts, and decides nothing.
//!
//! Data crosses as JSON text. An error crosses as JSON in a napi error's message, and
//! `lib/convert.js` makes a real `Error` of it.
// The test build has no Node to call the exports.
#![cfg_attr(test, allow(dead_code))]

mod bridge;

use std::sync::{Arc, Mutex, PoisonError};

use bridge::{Bridge, Dispatch};
use napi::{Env, bindgen_prelude::PromiseRaw};
use napi_derive::napi;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    config::{self, Config, Host},
    error::{Code, Error, Result},
    fixing::FixingLoop,
    source::{DirectorySource, Source},
    threads::{blocking, isolated},
    types::{self, parse_json, read_fields},
};

fn throw(error: Error) -> napi::Error {
    napi::Error::from_reason(json!(error).to_string())
}

fn parse(text: &str, code: Code, name: &str) -> Result<Value> {
    parse_json(text).map_err(|cause| {
        Error::new(code, format!("The {name} cannot be read: {cause}. Pass plain data."))
    })
}

fn argument<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    read_fields(parse(text, Code::InvalidArgument, name)?)
        .map_err(|it| Error::new(Code::InvalidArgument, format!("The {name} {}", it.problem)))
}

fn promise(
    env: &Env,
    work: impl Future<Output = Result<Value>> + Send + 'static,
) -> napi::Result<PromiseRaw<'_, String>> {
    env.spawn_future(async { isolated(work).await.map(|value| value.to_string()).map_err(throw) })
}

#[napi(catch_unwind)]
pub fn default_config() -> String {
    config::defaults().to_string()
}

#[napi(catch_unwind)]
pub fn generate_id() -> String {
    types::generate_id("fc")
}

#[napi]
pub struct NativeLoop(Arc<FixingLoop>);

#[napi]
impl NativeLoop {
    #[napi(constructor, catch_unwind)]
    pub fn new(config: String, host: String) -> napi::Result<Self> {
        let resolve = || {
            Config::resolve(
                parse(&config, Code::InvalidConfig, "config")?,
                &argument(&host, "process")?,
            )
        };
        Ok(Self(Arc::new(FixingLoop::new(resolve().map_err(throw)?))))
    }

    #[napi(catch_unwind)]
    pub fn warnings(&self) -> Vec<String> {
        self.0.config.warnings.clone()
    }

    #[napi(catch_unwind)]
    pub fn verbosity(&self) -> String {
        json!(self.0.verbosity()).to_string()
    }

    #[napi(catch_unwind)]
    pub fn set_verbosity(&self, level: String) -> napi::Result<()> {
        self.0.set_verbosity(argument(&level, "verbosity").map_err(throw)?);
        Ok(())
    }

    /// `source` is `none`, `directory` or `custom`. `dispatch` lives only as long as the call, so an
    /// idle loop does not keep the process alive.
    #[napi(catch_unwind)]
    pub fn call<'env>(
        &self,
        env: &'env Env,
        method: String,
        case: String,
        host: String,
        source: String,
        dispatch: Dispatch,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        let host: Host = argument(&host, "process").map_err(throw)?;
        let bridge = Arc::new(Bridge { dispatch, is_directory: source == "directory" });
        let source = (source != "none").then(|| bridge.clone() as Arc<dyn Source>);
        let call = self.0.call(host, bridge, source);
        promise(env, async move {
            let result = match method.as_str() {
                "runOnce" => call.run_once().await.map(|summaries| json!(summaries)),
                "start" => call.watch().await.map(|()| Value::Null),
                _ => call
                    .process_failure(parse(&case, Code::InvalidCase, "failure case")?)
                    .await
                    .map(|it| json!(it)),
            };
            let hide =
                |error: Error| Error::new(error.code, call.reporter.redactor.text(&error.message));
            result.map(|value| call.reporter.redacted(&value)).map_err(hide)
        })
    }

    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.0.stop();
    }

    #[napi(catch_unwind)]
    pub fn kill_children(&self) {
        self.0.kill_children();
    }
}

#[napi]
pub struct NativeDirectory(Arc<Mutex<DirectorySource>>);

#[napi]
impl NativeDirectory {
    #[napi(constructor, catch_unwind)]
    pub fn new(folder: String) -> Self {
        Self(Arc::new(Mutex::new(DirectorySource::new(folder.into()))))
    }

    /// Resolves to `{ value, problems }`.
    #[napi(catch_unwind)]
    pub fn next<'env>(&self, env: &'env Env) -> napi::Result<PromiseRaw<'env, String>> {
        self.with_source(env, |source| {
            let value = source.next()?;
            Ok(json!({ "value": value, "problems": source.take_problems() }))
        })
    }

    #[napi(catch_unwind)]
    pub fn update<'env>(
        &self,
        env: &'env Env,
        id: String,
        status: String,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        self.with_source(env, move |source| {
            source.update(&argument::<String>(&id, "id")?, argument(&status, "status")?)?;
            Ok(Value::Null)
        })
    }

    #[napi(catch_unwind)]
    pub fn set_aside<'env>(
        &self,
        env: &'env Env,
        id: String,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        self.with_source(env, move |source| source.set_aside(&id).map(|()| Value::Null))
    }

    fn with_source<'env>(
        &self,
        env: &'env Env,
        work: impl FnOnce(&mut DirectorySource) -> Result<Value> + Send + 'static,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        let source = self.0.clone();
        promise(env, async {
            blocking(move || work(&mut source.lock().unwrap_or_else(PoisonError::into_inner)))
                .await?
        })
    }
}
